import { expect, test } from 'vitest';
import { Document } from '../../src/syntax/document';
import { interfaceOf } from '../../src/syntax/interface';

const inSection = (text) => `Section s. Variable n : nat. ${text} End s.`;

test.for([
  ['an opaque proof', 'Lemma a : P. Proof. @ Qed.', true],
  ['an admitted one', 'Lemma a : P. Proof. @ Admitted.', true],
  ['a transparent one', 'Lemma a : P. Proof. @ Defined.', false],
  ['one that holds a command', 'Lemma a : P. Proof. Hint Resolve b. @ Qed.', false],
  ['an obligation', 'Next Obligation. @ Qed.', false],
  ['a local definition', inSection('Let a : P. Proof using. @ Qed.'), false],
  ['a polymorphic one', 'Polymorphic Lemma a : P. Proof. @ Qed.', false],
  ['one that Rocq makes polymorphic', 'Lemma a : P. Proof. @ Qed.', false, { bodiesShow: true }],
  ['one with an unknown attribute', '#[transparent] Lemma a : P. Proof. @ Qed.', false],
  ['one whose tactic says using', inSection('Lemma a : P. Proof with auto using I. @ Qed.'), false],
  ['one whose note says using', inSection('#[deprecated(note="stop using it")] Lemma a : P. Proof. @ Qed.'), false],
  ['one after loaded variables', 'Section s. Load vars. Lemma a : P. Proof. @ Qed. End s.', false],
  ['one in a section that a loaded file opens', 'Load opener. Lemma a : P. Proof. @ Qed. End s.', false],
  ['one in a section', inSection('Lemma a : P. Proof. @ Qed.'), false],
  ['one that declares its variables', inSection('Lemma a : P. Proof using n. @ Qed.'), true],
  ['one under a default', inSection('Lemma a : P. Proof. @ Qed.'), true, { defaultUsing: true }],
  ['one with no Proof for the default to act on', inSection('Lemma a : P. @ Qed.'), false, { defaultUsing: true }],
])('the body of %s', ([, text, hidden, options = {}]) => {
  const [one, other] = ['auto.', 'easy.'].map((body) => interfaceOf(new Document(text.replace('@', body)), options));
  expect(one === other).toBe(hidden);
});
