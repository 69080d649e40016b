// Opens a page in the system's Chromium.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import which from 'which';

export const findChromium = () => which.sync('chromium', { nothrow: true });

/** `troubles` are the page's errors, and every request that it makes. */
export async function openPage(file, options = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-quic'] });
  const page = await browser.newPage({ viewport: { width: 1200, height: 860 }, offline: true, ...options });
  const [troubles, url] = [[], pathToFileURL(file).href];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
  page.on('request', (request) => request.url() !== url && troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles, close: () => browser.close() };
}
