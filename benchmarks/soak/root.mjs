// One small project on the disk, and the soak's own record of what it must hold.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const LEDGER_END = '(* end of ledger *)';
/** Inside the first proof, which no edit moves. */
export const ANCHOR = { line: 2, character: 0 };
const START = `Lemma anchor : forall n : nat, n = n.\nProof.\n  reflexivity.\nQed.\n\n${LEDGER_END}\n\nDefinition last := 0.\n`;

export class Root {
  impredicative = false;
  rewrites = 0;
  visitors = 0;
  /** Settles when a caller that needs the file to itself is done. */
  reserved = Promise.resolve();
  /** Pieces of text, each unique to one edit, with how often the file must hold them: once, or not at all. */
  marks = new Map();

  constructor(folder) {
    this.folder = folder;
    this.file = join(folder, 'Work.v');
    mkdirSync(folder);
    writeFileSync(this.file, START);
    this.#writeProjectFile();
  }

  get flags() {
    return this.impredicative ? ['-impredicative-set'] : [];
  }

  get text() {
    return readFileSync(this.file, 'utf8');
  }

  /** Changes the project file in a way that changes Rocq's verdicts. */
  rewrite() {
    this.impredicative = !this.impredicative;
    this.rewrites++;
    this.#writeProjectFile();
  }

  /** Describes each of those marks that was lost or doubled. */
  discrepancies(marks = [...this.marks.keys()]) {
    const { text } = this;
    return marks.flatMap((mark) => {
      const [found, due] = [text.split(mark).length - 1, this.marks.get(mark)];
      return found === due ? [] : [`${this.file} holds "${mark}" ${found} times, not ${due}`];
    });
  }

  #writeProjectFile() {
    const draft = join(this.folder, 'draft');
    writeFileSync(draft, ['-Q . Soak', ...this.flags.map((flag) => `-arg ${flag}`), ''].join('\n'));
    renameSync(draft, join(this.folder, '_CoqProject'));
  }
}
