// Cutting tactics into pieces, and adapting them to another goal.
import { expect, test } from 'vitest';
import { adapted, analogyOf, partsOf } from '../../src/automation/search/adaptation';
import { SearchGraph } from '../../src/automation/search/graph';
import { branchOf, cutsOfRewrite } from '../../src/syntax/tactics';

const goal = (conclusion, ...hyps) => ({ id: 0, hyps, conclusion });

test('a chain of rewrites keeps its place, and is cut at spaces only in ssreflect', () => {
  expect(cutsOfRewrite('rewrite a, <- (b x, y) in H', false)).toEqual([['rewrite a in H', 'rewrite <- (b x, y) in H']]);
  expect(cutsOfRewrite('rewrite -[x + y]a !b', true)).toEqual([['rewrite -[x + y]a', 'rewrite !b']]);
  expect(cutsOfRewrite('rewrite a x', false)).toEqual([]);
});

test('each goal gets its own branch', () => {
  const each = (rest) => [0, 1, 2].map((index) => branchOf(rest, index, 3));
  expect(each('[a | | first [b | c]]; d')).toEqual(['a; d', 'd', 'first [b | c]; d']);
  expect(each('last by a; b')).toEqual([undefined, undefined, 'by a; b']);
  expect(each('first a; b')).toEqual(['a; b', 'b', 'b']);
});

test("a tactic takes the goal's own names, by their types, and analogous lemmas", () => {
  const [theirs, ours] = [goal('min a a = a', 'a : nat', 'H : a <= a'), goal('max n n = n', 'le : n <= n', 'n : nat')];
  expect(adapted('apply (min_l a), H', theirs, ours, analogyOf('min_id', 'max_id')).slice(0, 2)).toEqual([
    'apply (min_l n), le',
    'apply (max_l n), le',
  ]);
  expect(partsOf('by split; rewrite a b')).toEqual(expect.arrayContaining(['split', 'rewrite a', 'rewrite b']));
});

test('the proof of a goal also proves one that differs only in its names', () => {
  const graph = new SearchGraph(goal('A /\\ B'));
  graph.link(graph.root, { tactic: 'split', cost: 0 }, [goal('P x', 'x : nat'), goal('P y', 'y : nat')], () => []);
  const [first, second] = graph.root.edges[0].to;
  expect(graph.root.proof).toBeUndefined();
  graph.link(first, { tactic: 'auto', cost: 0 }, [], () => []);
  expect([graph.root.proof.tactic, second.proof.tactic]).toEqual(['split', 'rename y into x']);
});
