// The page's script: choose a theorem or search for any declaration, and explore what it rests on.

import { type JSX, render } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type Blueprint, STATUSES } from '../../messages/blueprint.js';
import { Code, Status } from '../parts.js';
import { SIGNS, labelOf } from '../statuses.js';
import { Diagram } from './diagram.js';
import { type Box, coneOf, fold, shownAtFirst, toUnfold } from './folding.js';

const MOST_HITS = 20;

const { nodes, theorems } = JSON.parse(document.getElementById('blueprint')?.textContent ?? '') as Pick<
  Blueprint,
  'nodes' | 'theorems'
>;

/** `shown` are the declarations that are not folded into their files. */
interface View {
  root: number;
  cone: number[];
  shown: ReadonlySet<number>;
  current: number;
}

function viewOf(root: number): View {
  const cone = coneOf(nodes, root);
  return { root, cone, shown: new Set(shownAtFirst(nodes, cone)), current: root };
}

function hitsFor(query: string): number[] {
  const wanted = query.trim().toLowerCase();
  const isIt = (other: string): boolean => `.${other.toLowerCase()}`.endsWith(`.${wanted}`);
  return nodes
    .flatMap(({ name, names }, index) =>
      wanted && (name.toLowerCase().includes(wanted) || names.some(isIt)) ? index : [],
    )
    .sort((a, b) => (nodes[a]?.name.length ?? 0) - (nodes[b]?.name.length ?? 0));
}

function Choice({
  index,
  isChosen,
  onChoose,
}: {
  index: number;
  isChosen?: boolean;
  onChoose: (index: number) => void;
}): JSX.Element | null {
  const node = nodes[index];
  if (!node) return null;
  return (
    <button
      class={`status ${node.status}`}
      aria-pressed={isChosen}
      title={`${node.file}:${node.line}, ${labelOf(node)}`}
      onClick={() => onChoose(index)}
    >
      {`${SIGNS[node.status]} ${node.name}`}
    </button>
  );
}

function Details({
  view: { root, current },
  onChoose,
}: {
  view: View;
  onChoose: (index: number) => void;
}): JSX.Element | null {
  const [node, assumptions] = [nodes[current], theorems.find((each) => each.node === current)?.assumptions];
  if (!node) return null;
  return (
    <div class="details" aria-live="polite">
      <p>
        <Status {...node} /> <b>{node.name}</b> <span class="place">{`${node.file}:${node.line}`}</span>{' '}
        {current !== root && <button onClick={() => onChoose(current)}>Show only what this rests on</button>}
      </p>
      <pre>
        <Code text={node.statement} />
      </pre>
      {assumptions && <p>{assumptions[0] ? `It assumes: ${assumptions.join(', ')}.` : 'It assumes nothing.'}</p>}
    </div>
  );
}

function Explorer(): JSX.Element {
  const [view, setView] = useState(() => viewOf(theorems[0]?.node ?? 0));
  const [query, setQuery] = useState('');
  const graph = useMemo(() => fold(nodes, view.cone, view.shown), [view.cone, view.shown]);
  const choose = (index: number): void => setView(viewOf(index));
  const show = (some: readonly number[]): void => {
    const shown = some.every((index) => view.shown.has(index)) ? view.shown : new Set([...view.shown, ...some]);
    setView({ ...view, shown, current: some[0] ?? view.root });
  };
  const find = (index: number): void => (view.cone.includes(index) ? show([index]) : choose(index));
  const hits = hitsFor(query);
  return (
    <>
      <div class="choices" role="group" aria-label="Main theorems">
        {theorems.map(({ node }) => (
          <Choice index={node} isChosen={node === view.root} onChoose={choose} />
        ))}
      </div>
      <div class="choices" role="search">
        <input
          type="search"
          aria-label="Search the declarations"
          placeholder="Search the declarations"
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={({ key }) => key === 'Enter' && hits[0] !== undefined && find(hits[0])}
        />
        {hits.slice(0, MOST_HITS).map((index) => (
          <Choice index={index} onChoose={find} />
        ))}
        {query && !hits.length && <span class="place">No name has that in it.</span>}
        {hits.length > MOST_HITS && <span class="place">{`and ${hits.length - MOST_HITS} more`}</span>}
      </div>
      <Diagram
        graph={graph}
        current={`n${view.current}`}
        onActivate={(box: Box) => show(box.isFolded ? toUnfold(nodes, box) : box.members)}
      >
        <button onClick={() => setView({ ...view, shown: new Set([view.root]), current: view.root })}>
          Fold by file
        </button>
        <span class="legend">
          {STATUSES.toReversed().map((status) => (
            <Status status={status} />
          ))}
        </span>
      </Diagram>
      <Details view={view} onChoose={choose} />
    </>
  );
}

const home = document.getElementById('explorer');
if (home) render(nodes[0] ? <Explorer /> : <p>The project declares nothing.</p>, home);
