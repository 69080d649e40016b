// What a replayed agent knows. It is the same on both sides: it mends a proof only once a reply has shown it to be broken.

const ATTEMPT = /«([^¦»]*)¦([^»]*)»/g;
const CHANGE = /⟦([^¦⟧]*)¦([^⟧]*)⟧/g;

const nameOf = (paragraph) => /^(?:Lemma|Theorem) (\w+)/.exec(paragraph)?.[1];

export class Agent {
  /** By lemma, whether its script already allows for the new constructor. */
  #mended = new Map();
  /** The files whose definitions have the new constructor. */
  #changed = new Set();

  constructor(files) {
    this.files = files;
  }

  get lemmas() {
    return Object.keys(this.files).flatMap((file) => this.#paragraphs(file).filter(nameOf));
  }

  text(file) {
    return this.#paragraphs(file)
      .map((paragraph) => this.#render(file, paragraph))
      .join('\n\n');
  }

  /** The lemma in which a line of the file stands. */
  lemmaAt(file, line) {
    return nameOf(this.text(file).split('\n').slice(0, line).findLast(nameOf));
  }

  /** Gives its right script. */
  mend(file, name) {
    const isChanged = this.#changed.has(file);
    if (this.#mended.get(name) === isChanged) throw new Error(`The right script of ${name} fails.`);
    this.#mended.set(name, isChanged);
    const paragraph = this.#paragraphs(file).find((each) => nameOf(each) === name);
    return /Proof\.([^]*)Qed\./.exec(this.#render(file, paragraph))[1];
  }

  /** Gives the replacements that bring the new constructor into the file's definitions. */
  change(file) {
    this.#changed.add(file);
    const definitions = this.#paragraphs(file).filter((paragraph) => !nameOf(paragraph));
    return [...definitions.join('').matchAll(CHANGE)].map(([, find, replace]) => ({ find, replace }));
  }

  #paragraphs(file) {
    return this.files[file].split('\n\n');
  }

  #render(file, paragraph) {
    const name = nameOf(paragraph);
    const isChanged = name ? this.#mended.get(name) : this.#changed.has(file);
    return paragraph.replace(ATTEMPT, this.#mended.has(name) ? '$2' : '$1').replace(CHANGE, isChanged ? '$2' : '$1');
  }
}
