// What every adapter promises through the Prover interface, as tests that run on a live prover or on a recording.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Coqidetop } from '../../src/prover/coqidetop';
import { isLive } from '../../src/prover/prover';
import { RocqLsp } from '../../src/prover/rocq-lsp';
import { tree } from '../support/project';

const MODULE = ['Lib', 'Doc'];
const ENDLESS = 'do 1000000 do 1000000 idtac.';

export const limits = (more = {}) => ({ timeoutMs: 120_000, signal: new AbortController().signal, ...more });

/** A prover in its initial state, which stops with the test. */
export async function open(backend, argv, options = []) {
  const flags = { loadPath: [], includes: [], options };
  const workingFolder = { path: '/', folders: [], files: {} };
  const host = { scratch: tree().root, registry: new Registry() };
  const Adapter = backend === 'rocq-lsp' ? RocqLsp : Coqidetop;
  const prover = new Adapter({ backend, command: { argv, env: {} }, flags, module: MODULE, workingFolder }, host);
  onTestFinished(() => prover.stop());
  const root = await prover.initial(MODULE, limits());
  const after = async (from, ...sentences) => {
    const { steps, failure } = await prover.run(from, sentences, limits());
    expect(failure).toBeUndefined();
    return steps.at(-1).handle;
  };
  const goals = (at) => prover.goals(at, false, limits());
  return { prover, root, after, goals, running: host.registry.running };
}

class Registry {
  running = new Set();
  spawned = (pid) => this.running.add(pid);
  exited = (pid) => this.running.delete(pid);
}

const conclusions = (goals) => goals.map(({ conclusion }) => conclusion);

/** `argvFor` gives the prover's command for the scenario of that name. */
export function proverContract(backend, argvFor) {
  const scenario = (name, title, body, options = []) =>
    test(title, async () => body(await open(backend, argvFor(name), options)));

  describe('states', () => {
    scenario(
      'module',
      'a file begins outside any proof, under its own name',
      async ({ prover, root, after, goals }) => {
        expect(await prover.initial(MODULE, limits())).toBe(root);
        expect(await goals(root)).toBeUndefined();
        const [{ text }] = await prover.query(await after(root, 'Definition one := 1.'), 'Locate one.', limits());
        expect(text).toContain('Lib.Doc.one');
      },
    );

    scenario(
      'failure',
      'a run stops at its first failure, and can go on from there',
      async ({ prover, root, after, goals }) => {
        const started = [];
        const sentences = ['Lemma t : True.', 'Proof.', 'exact 0.', 'exact I.'];
        const { steps, failure } = await prover.run(
          root,
          sentences,
          limits({ running: (index) => started.push(index) }),
        );
        expect(steps).toHaveLength(2);
        expect(started.at(-1)).toBe(2);
        expect(failure).toEqual({
          message: expect.stringMatching(/^The term "0" has type "nat"/),
          timedOut: false,
          // Pétanque gives none.
          place: backend === 'coqidetop' ? { start: 6, end: 7 } : undefined,
        });
        expect(await goals(await after(steps[1].handle, 'exact I.', 'Qed.'))).toBeUndefined();
      },
    );

    scenario(
      'refusals',
      'bad syntax and a Qed that the kernel refuses are failures',
      async ({ prover, root, after }) => {
        const { failure } = await prover.run(root, ['Definition := .'], limits());
        expect(failure.message).toMatch(/syntax error/i);
        const looping = await after(root, 'Lemma t : nat -> False.', 'fix IH 1.', 'exact IH.');
        expect(await prover.run(looping, ['Qed.'], limits())).toMatchObject({
          steps: [],
          failure: { message: expect.stringMatching(/ill-formed/) },
        });
      },
    );

    scenario('branches', 'two branches from one state do not see each other', async ({ prover, root, after }) => {
      const trunk = await after(root, 'Definition shared := 0.');
      await after(trunk, 'Definition x := true.');
      const second = await after(trunk, 'Definition x := shared.');
      expect(isLive(trunk)).toBe(true);
      const [{ text }] = await prover.query(second, 'Check x.', limits());
      expect(text).toMatch(/^x\s+: nat$/);
    });

    scenario('long-run', 'a long run has one step for each sentence', async ({ prover, root }) => {
      const sentences = Array.from({ length: 30 }, (_, n) => `Definition d${n} := ${n ? `S d${n - 1}` : 0}.`);
      const started = [];
      const { steps } = await prover.run(root, sentences, limits({ running: (index) => started.push(index) }));
      expect(steps).toHaveLength(30);
      expect(started, 'no sentence is run twice').toEqual([...new Set(started)]);
      const [{ text }] = await prover.query(steps[29].handle, 'Compute d29.', limits());
      expect(text).toMatch(/= 29\b/);
    });

    scenario(
      'flags',
      "the project's flags hold from the start",
      async ({ prover, root, after }) => {
        const state = await after(root, 'Definition big : Set := forall A : Set, A.');
        const [{ text }] = await prover.query(state, 'Check (1 + 1).', limits());
        expect(text).toContain('Nat.add');
      },
      [['-impredicative-set'], ['-set', 'Printing All']],
    );
  });

  describe('messages', () => {
    scenario('messages', 'output and warnings come with the sentence that caused them', async ({ prover, root }) => {
      const sentences = ['Goal True.', 'idtac "a <b> & é".', 'Focus 1.', 'exact I.'];
      const { steps } = await prover.run(root, sentences, limits());
      expect(steps.slice(0, 3).map(({ messages }) => messages)).toMatchObject([
        [],
        [{ level: 'output', text: 'a <b> & é' }],
        [{ level: 'warning', text: expect.stringMatching(/deprecated/) }],
      ]);
    });

    scenario(
      'query',
      'a query sees the state that it names, and forgets none',
      async ({ prover, root, after, goals }) => {
        const before = await after(root, 'Goal forall n : nat, n = n.');
        const inside = await after(before, 'intros n.');
        expect(await prover.query(before, 'Check n.', limits())).toMatchObject({
          message: expect.stringMatching(/not found/),
        });
        expect(await prover.query(inside, 'Check n.', limits())).toEqual([
          { level: 'output', text: expect.stringMatching(/^n\s+: nat$/) },
        ]);
        expect(isLive(inside)).toBe(true);
        expect(conclusions((await goals(inside)).focused)).toEqual(['n = n']);
      },
    );
  });

  describe('goals', () => {
    scenario(
      'hypotheses',
      'a goal has its hypotheses, and a long one stays whole on one line',
      async ({ root, after, goals }) => {
        const long = Array(40).fill('a = b').join(' /\\ ');
        const state = await after(root, `Goal forall a b : nat, ${long}.`, 'intros a b.', 'pose (c := S a).');
        expect((await goals(state)).focused).toEqual([
          { id: expect.any(Number), hyps: ['a, b : nat', 'c := S a : nat'], conclusion: long },
        ]);
      },
    );

    scenario(
      'focus',
      'background goals come by level, in order, and keep their ids',
      async ({ root, after, goals }) => {
        const statement = 'Goal 0 = 0 /\\ 1 = 1 /\\ (2 = 2 /\\ 3 = 3) /\\ 4 = 4.';
        const all = await after(root, statement, 'split; [| split; [| split]].');
        const [zero, one, , four] = (await goals(all)).focused;
        const { focused, background } = await goals(await after(all, '3: {', 'split.', '-'));
        expect(conclusions(focused)).toEqual(['2 = 2']);
        expect(background.map(conclusions)).toEqual([['3 = 3'], ['0 = 0', '1 = 1', '4 = 4']]);
        expect(background[1]).toEqual([zero, one, four]);
      },
    );

    scenario('shelf', 'shelved and given-up goals are told apart', async ({ root, after, goals }) => {
      const { focused, shelved, givenUp } = await goals(
        await after(root, 'Goal exists n, n = 0.', 'eexists.', 'admit.'),
      );
      expect([focused, shelved, givenUp].map(conclusions)).toEqual([[], ['nat'], ['?n = 0']]);
    });
  });

  describe('clocks and losses', () => {
    scenario('timeout', 'an endless sentence times out, and the prover lives on', async ({ prover, root, after }) => {
      const state = await after(root, 'Goal True.');
      expect(await prover.run(state, [ENDLESS], limits({ timeoutMs: 1000 }))).toEqual({
        steps: [],
        failure: { message: expect.stringContaining('1000 ms'), timedOut: true },
      });
      await after(state, 'exact I.', 'Qed.');
    });

    scenario(
      'late-timeout',
      'a sentence that times out within a run costs none before it, and the run can go on from there',
      async ({ prover, root, after, goals }) => {
        const sentences = ['Goal True /\\ True.', 'split.', ENDLESS, 'exact I.', 'exact I.'];
        const { steps, failure } = await prover.run(root, sentences, limits({ timeoutMs: 1000 }));
        expect([steps.length, failure.timedOut]).toEqual([2, true]);
        expect(conclusions((await goals(steps[1].handle)).focused)).toEqual(['True', 'True']);
        await after(steps[1].handle, 'exact I.', 'exact I.', 'Qed.');
      },
    );

    scenario(
      'cancel',
      'a cancelled run throws the reason, and the prover lives on',
      async ({ prover, root, after }) => {
        const state = await after(root, 'Goal True.');
        const signal = AbortSignal.timeout(1000);
        expect(await prover.run(state, [ENDLESS, ENDLESS], limits({ signal })).catch((error) => error)).toBe(
          signal.reason,
        );
        await after(state, 'exact I.', 'Qed.');
      },
    );

    scenario(
      'crash',
      'a process that dies under a request is reported with its cause',
      async ({ prover, root, after }) => {
        const state = await after(root, 'Goal True.');
        const outcome = prover.run(state, [ENDLESS], limits()).catch((error) => error);
        await sleep(500);
        process.kill(prover.pid, 'SIGKILL');
        expect(await outcome).toMatchObject({ reason: 'crash', message: expect.stringContaining('SIGKILL') });
        expect(isLive(state)).toBe(false);
      },
    );

    scenario('stop', 'a stopped prover is gone, and later requests say why', async ({ prover, root, running }) => {
      expect([...running]).toEqual([prover.pid]);
      await prover.stop('memory');
      expect([prover.alive, running.size]).toEqual([false, 0]);
      await expect(prover.run(root, ['Check 0.'], limits())).rejects.toMatchObject({ reason: 'memory' });
    });
  });
}
