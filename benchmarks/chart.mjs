// Draws the output of `npm run bench -- --json FILE` as SVG: node benchmarks/chart.mjs FILE... > docs/speed.svg
import { readFileSync } from 'node:fs';

const COLOURS = ['#2a6fb0', '#e08a1e', '#3c9a5f', '#8b5fb0'];
const [LEFT, WIDTH, TOP, BAR] = [470, 380, 52, 9];
/** The axis ends at this multiple of the target. */
const MOST = 2;

const results = {};
for (const file of process.argv.slice(2)) {
  for (const [prover, rows] of Object.entries(JSON.parse(readFileSync(file, 'utf8'))))
    (results[prover] ??= []).push(...rows);
}
const series = Object.entries(results).map(([prover, rows]) => ({
  prover,
  rows: rows.filter(({ target }) => target < 10),
}));
const pitch = series.length * BAR + 8;
const height = TOP + series[0].rows.length * pitch + 30;
const x = (share) => LEFT + (Math.min(share, MOST) / MOST) * WIDTH;
const text = (left, top, content, more = '') =>
  `<text x="${left}" y="${top}" ${more}>${content.replaceAll('`', '')}</text>`;

const shapes = series.flatMap(({ prover, rows }, index) => [
  `<rect x="${LEFT + index * 150}" y="26" width="10" height="10" fill="${COLOURS[index]}"/>`,
  text(LEFT + index * 150 + 15, 35, prover),
  ...rows.flatMap(({ work, against, ours, baseline, target }, line) => {
    const top = TOP + line * pitch;
    const label = rows.filter((other) => other.work === work).length > 1 ? `${work}, against ${against}` : work;
    const width = (x(ours / baseline / target) - LEFT).toFixed(1);
    const bar = `<rect x="${LEFT}" y="${top + index * BAR}" width="${width}" height="${BAR - 1}" fill="${COLOURS[index]}"/>`;
    return index === 0 ? [bar, text(LEFT - 8, top + pitch / 2, label, 'text-anchor="end"')] : [bar];
  }),
]);

console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${LEFT + WIDTH + 50}" height="${height}" font-family="sans-serif" font-size="11">
<rect width="100%" height="100%" fill="#fff"/>
${text(10, 18, 'Each measurement as a share of its target. Shorter is better.', 'font-size="13" font-weight="bold"')}
${shapes.join('\n')}
<line x1="${x(1)}" x2="${x(1)}" y1="${TOP - 6}" y2="${height - 26}" stroke="#333" stroke-dasharray="4 3"/>
${[
  [0, '0'],
  [1, 'target'],
  [MOST, `${MOST} × or more`],
]
  .map(([share, label]) => text(x(share), height - 12, label, 'text-anchor="middle"'))
  .join('\n')}
</svg>`);
