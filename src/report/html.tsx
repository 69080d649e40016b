// A report as one page, which holds its own script and styles and may load nothing else.

import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { ComponentChildren, JSX } from 'preact';
import { render } from 'preact-render-to-string';
import { type Blueprint, STATUSES } from '../messages/blueprint.js';
import type { Location } from '../messages/findings.js';
import { andMore, counted } from '../tools/wording/phrases.js';
import { Code, Status } from './parts.js';
import { errorsIn, headlineOf, type Report, seconds, shortName, tally } from './report.js';
import { LABELS } from './statuses.js';

const MOST_TIMES = 10;
const COLUMNS = STATUSES.filter((status) => status !== 'axiom').toReversed();

export async function asHtml(report: Report): Promise<string> {
  const [script = '', styles = ''] = await Promise.all(
    ['js', 'css'].map((extension) => readFile(new URL(`../report/page.${extension}`, import.meta.url), 'utf8')),
  );
  const { blueprint, review } = report;
  const digest = createHash('sha256').update(script).digest('base64');
  const nodes = blueprint.nodes.map((node) => ({ ...node, file: shortName(blueprint, node.file) }));
  const data = JSON.stringify({ nodes, theorems: blueprint.theorems }).replaceAll('<', '\\u003c');
  const title = basename(blueprint.folder);
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content={`default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${digest}'`}
        />
        <title>{`${title}: proofs`}</title>
        <style dangerouslySetInnerHTML={{ __html: styles }} />
      </head>
      <body>
        <header>
          <h1>{title}</h1>
          <p>{`${headlineOf(report)}.`}</p>
          <nav aria-label="Sections">
            {['Theorems', 'Progress', ...(review ? ['Changes'] : []), 'What is left', 'Axioms', 'Build'].map((name) => (
              <a href={`#${idOf(name)}`}>{name}</a>
            ))}
          </nav>
        </header>
        <main>
          <Section title="Theorems">
            <div id="explorer" />
            <noscript>The graph needs JavaScript.</noscript>
          </Section>
          <Progress {...blueprint} />
          <Review {...report} />
          <Left {...report} />
          <Axioms {...report} />
          <Build {...blueprint} />
        </main>
        <script type="application/json" id="blueprint" dangerouslySetInnerHTML={{ __html: data }} />
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
  return `<!doctype html>\n${render(page)}\n`;
}

function idOf(title: string): string {
  return title.toLowerCase().replaceAll(' ', '-');
}

function Section({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section id={idOf(title)}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Place({ blueprint, file = '', line }: { blueprint: Blueprint; file?: string; line: number }): JSX.Element {
  return <span class="place">{`${shortName(blueprint, file)}:${line}`}</span>;
}

function Progress(blueprint: Blueprint): JSX.Element {
  return (
    <Section title="Progress">
      <table>
        <tr>
          <th>Root</th>
          <th>Proofs</th>
          {COLUMNS.map((status) => (
            <th class="number">{LABELS[status]}</th>
          ))}
        </tr>
        {blueprint.roots.map(({ folder, files }) => {
          const counts = tally(blueprint, files);
          return (
            <tr>
              <td>{folder === blueprint.folder ? basename(folder) : shortName(blueprint, folder)}</td>
              <td>
                <div class="bar" aria-hidden="true">
                  {COLUMNS.map(
                    (status) => counts[status] > 0 && <span class={status} style={{ flexGrow: counts[status] }} />,
                  )}
                </div>
              </td>
              {COLUMNS.map((status) => (
                <td class="number">{counts[status]}</td>
              ))}
            </tr>
          );
        })}
      </table>
    </Section>
  );
}

function Review({ blueprint, review }: Report): JSX.Element | null {
  if (!review) return null;
  const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' };
  return (
    <Section title="Changes">
      <p>{review.summary}</p>
      {review.findings.map(({ kind, name, file, line, before, after, affects, diff, isWeaker }) => (
        <details open={isWeaker}>
          <summary>
            <span class={`status ${isWeaker ? 'broken' : 'proved'}`}>{kind.replaceAll('_', ' ')}</span> <b>{name}</b>{' '}
            <Place {...{ blueprint, file, line }} />
          </summary>
          {diff[0] && (
            <pre class="diff">
              {diff.map((text) => (
                <Code text={`${text}\n`} className={KINDS[text.charAt(0)]} />
              ))}
            </pre>
          )}
          {(!diff[0] || kind === 'broken' || kind === 'new_assumption' || kind === 'moved') && (before ?? after) && (
            <pre>{[before && `before: ${before}`, after && `after: ${after}`].filter(Boolean).join('\n')}</pre>
          )}
          {affects && <p>{`And ${andMore(affects)}`}</p>}
        </details>
      ))}
    </Section>
  );
}

function Left({ blueprint, left }: Report): JSX.Element {
  const { proofs = [], obligations = [] } = left;
  const errors = errorsIn({ blueprint, left });
  return (
    <Section title="What is left">
      {!proofs[0] && !errors[0] && !obligations[0] && <p>Nothing is left.</p>}
      {errors.map(({ text, ...place }) => (
        <details open>
          <summary>
            <Status status="broken" /> <Place {...{ blueprint, ...place }} />
          </summary>
          <pre>{text}</pre>
        </details>
      ))}
      {proofs.map(({ name, file, line, status, claimed_by: holder, admits = [] }) => (
        <details>
          <summary>
            <Status status={status === 'failed' ? 'broken' : 'admitted'} /> <b>{name}</b>{' '}
            <Place {...{ blueprint, file, line }} />
            {holder && <span class="holder">{`held by ${holder}`}</span>}
          </summary>
          {admits.map(({ hyps, conclusion, broken }) => (
            <>
              {broken && <pre class="error">{broken}</pre>}
              <pre>
                <Code text={[...hyps, `⊢ ${conclusion}`].join('\n')} />
              </pre>
            </>
          ))}
        </details>
      ))}
      <Places blueprint={blueprint} title="Obligations that are not started" places={obligations} />
    </Section>
  );
}

function Places({
  blueprint,
  title,
  places,
}: {
  blueprint: Blueprint;
  title: string;
  places: readonly Location[];
}): JSX.Element | null {
  return places[0] ? (
    <>
      <h3>{title}</h3>
      <ul>
        {places.map(({ name, text, file, line }) => (
          <li>
            <code>{name ?? text}</code> <Place {...{ blueprint, file, line }} />
          </li>
        ))}
      </ul>
    </>
  ) : null;
}

function Axioms({ blueprint, left: { axioms = [], checks_off: checksOff = [] } }: Report): JSX.Element {
  return (
    <Section title="Axioms">
      <p>
        {axioms[0] ? '' : 'The project declares no axiom. '}Each main theorem above lists all that it assumes, with the
        axioms of installed libraries.
      </p>
      <Places blueprint={blueprint} title="Declared in the project" places={axioms} />
      <Places blueprint={blueprint} title="Checks that are off" places={checksOff} />
    </Section>
  );
}

function Build(blueprint: Blueprint): JSX.Element {
  const { times, untimed, longestPath } = blueprint;
  const rows = (some: Blueprint['times']): JSX.Element[] =>
    some.map(({ file, ms }) => (
      <tr>
        <td>{shortName(blueprint, file)}</td>
        <td class="number">{seconds(ms)}</td>
      </tr>
    ));
  return (
    <Section title="Build">
      {untimed > 0 && <p>{`No time is on record for ${counted(untimed, 'file')}.`}</p>}
      <div class="columns">
        <table>
          <caption>The slowest files</caption>
          {rows(times.slice(0, MOST_TIMES))}
        </table>
        <table>
          <caption>{`The longest path, ${seconds(longestPath.reduce((sum, { ms }) => sum + ms, 0))}`}</caption>
          {rows(longestPath)}
        </table>
      </div>
    </Section>
  );
}
