// Takes the picture of a report that the README shows.
// Usage: report-picture.mjs REPORT.html
import { fileURLToPath } from 'node:url';
import { openPage } from './lib/browser.mjs';

const { page, close } = await openPage(process.argv[2]);
await page.screenshot({ path: fileURLToPath(new URL('../docs/report.png', import.meta.url)) });
await close();
