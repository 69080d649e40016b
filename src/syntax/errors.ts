// The kinds of Rocq's error messages. Nothing else matches on their wording.

import type { Reason } from '../messages/remarks.js';

/** Where a pattern has groups, they hold the name that the message is about. */
const KINDS = {
  unknownName:
    /(?:reference|variable) (\S+) was not found|No such hypothesis: (\S+?)\.?$|Unbound (?:value|constructor) (\S+?)\.?$|^(\S+) not a defined object/,
  deprecatedName: /^(?:Notation|Abbreviation|Reference|Tactic) ([^\s"]+) is deprecated/,
  unknownBinder: /No such bound variable ([\p{L}\p{N}_']+)|Wrong argument name:? ([\p{L}\p{N}_']+)/u,
  binderNames: /possible names? (?:is|are):? ([^)]*)\)/,
  unboundInLtac2: /Unbound value/,
  undefinedObject: /^\S+ not a defined object/,
  notLocated: /^No object of (?:basename|suffix)/,
  /** All that `About` says of one. */
  onlyTactic: /^Ltac2? \S+$/,
  nameInUse: /(\S+) (?:is already (?:used|declared)|already exists|is used twice)/,
  redeclared: /already exists/,
  syntax: /Syntax error|Lexer/i,
  /** A qualified name stands where a binder or a pattern's variable must. */
  notBinder: /Syntax error|should be a name|Unknown constructor/i,
  unreadable: /Syntax [Ee]rror|Unknown interpretation|Scope \S+ is not declared|Cannot find module|is not a module/,
  /** The lexer ended a sentence at a period that belongs to a notation. */
  cutShort:
    /expected after '[^' ]*\.'|^Syntax error: '\.' '\S+' .*expected after|^Syntax error: .* expected after "[^" ]*\."/,
  wrongBullet: /Wrong bullet|No such goal|cannot be unfocused|single focused goal/,
  wrongBranches: /Expects a (?:disjunctive|conjunctive) pattern|Incorrect number of (?:goals|tactics)/,
  unknownNotation: /Unknown interpretation for notation/,
  severalGoals: /single focused goal/,
  noSubterm: /Found no subterm|does not match any subterm/,
  noSsreflectSubterm: /does not match any subterm/,
  unguarded: /is ill-formed|Cannot guess decreasing argument/,
  unexplainedGuard: /Cannot guess decreasing argument/,
  /** Until its arguments are introduced, every `fix` fails the guard check. */
  pluginOutOfScope: /plugin was loaded inside a local scope/,
  fixNotIntroduced: /Not enough abstractions/,
  /** The section or module that must be ended first. */
  blockInTheWay: /Last block to end has name (\S+?)\.?$/,
  leftOpen: /There are pending proofs|needs? to be closed/,
  obligationsLeft: /Unsolved obligations when closing/,
  /** rocq-lsp runs sentences as `Load` does. */
  notThroughLoad: /cannot be used through the Load command/,
  nothingToEnd: /nothing to end/,
  /** An admitted lemma depends on every section variable, and has universes of its own. */
  harmedBySkipping: /depends on the variable|used but not declared|Universe instance|[Uu]niverse.* unbound/,
  universes: /[Uu]niverse\s+inconsistency|cannot\s+ensure\s+that\s+"(?:Type|Set)\b/,
  /** The variables that `Proof using` lacks. */
  undeclaredVariables: /used but not declared: ?([^.]+)\./,
  /** The category of a warning about what a library declares over what was there, which no importer can mend. */
  clash:
    /\[(notation-overridden|notation-incompatible-\w+|ambiguous-paths|(?:hiding|overwriting)-delimiting-key|redundant-canonical-projection|projection-no-head-constant)[,\]]/,
  noLocality: /-without-locality|default value for .*locality|requires? an explicit .*locality/,
  globalInSection:
    /does not support the .*(?:global|export).* attribute in sections|(?:global|export).* (?:inside|in) (?:of )?(?:a )?sections?\b/,
  deprecation: /\[[\w,.-]*\bdeprecated\b[\w,.-]*\]/,
  intuitionWithEveryHint: /intuition-auto-with-star/,
  undeclaredScope: /undeclared-scope/,
  deprecatedLibrary: /^Library File (\S+) is deprecated/,
  noExtractionFolder: /extraction-default-directory/,
  oldSubclassField: /future-coercion-class-(?:field|constructor)/,
  loweredToProp: /automatic-prop-lowering/,
  unboundUniverse: /^Universe .* is unbound/,
  reservedLevel: /^Notation ".*" is already defined at level (\d+)/,
  levelTolerated: /level-tolerance/,
  uncreatedDatabase: /Implicitly declaring hint databases .* create "(.*)"/,
  uncreatedRewriteDatabase: /Implicitly declaring Rewrite hint databases .* create "(.*)"/,
  unitForDisplay: /The term "(\S+)" has type "unit" while it is expected to have type "Order\.disp_t"/,
  unregisteredEliminator: /Found unregistered eliminator (\S+) for/,
  oldInclude: /deprecated-include-type/,
  oldExportSet: /legacy-export-set/,
  outsideSection: /declaration-outside-section/,
  contextOutsideSection: /context-outside-section/,
  unfitHint: /^@(\S+) cannot be used as a hint/,
  termAsHint: /arbitrary terms as hints/,
  uselessEllipsis: /This "\.\.\." is useless/,
  /** What should stand in its place. */
  oldEllipsis: /Using "\.\.\." is deprecated, use "(.*)" instead/,
  trailingImplicit: /is a trailing implicit/,
  noInstance:
    /no type class instance found|Could not find an instance|Unable to satisfy the following constraints|is not a declared \w+ relation/,
  unknownDatabase: /No such Hint database: (\S+?)\.?$/,
  noHintDatabase: /implicit-core-hint-db/,
  oldScopeDelimiter: /argument-scope-delimiter/,
  notationForAbbreviation: /notation-for-abbreviation/,
  oldStandardLibrary: /deprecated-(?:from-Coq|missing-stdlib|dirpath-Coq)/,
  missingLibrary: /Cannot find a physical path|Unable to locate library|Cannot load (\S+?): no physical path/,
  /** Elpi's complaint when a scratch folder has the logical name of the project's. */
  twoFoldersOneName: /Multiple loadpaths found/,
  otherVersion: /bad version number|bad magic number|compiled with OCaml/,
  noDuneRule: /Don't know how to build|No rule found/,
  /** Coq 8.20 cannot take back a `Tactic Notation (at level 5)`, such as Tactician's, without harm to its parser. */
  grammarLost: /Anomaly.*(?:Grammar\.extend|gramlib\/grammar\.ml)/,
  /** The same sentence may pass another time. */
  passing: /Anomaly|Out of memory|Stack overflow/,
  /** The cause is outside the file and its imports, as with a plugin that is not built. */
  circumstantial: /Timeout!|Out of memory|Dynlink|[Ff]indlib|Can't find file|inconsistent assumptions|System error/,
};

export type ErrorKind = keyof typeof KINDS;

function match(message: Reason, kind: ErrorKind): RegExpExecArray | null {
  if (typeof message !== 'string') return message.kind === 'breaksLater' ? match(message.message, kind) : null;
  return KINDS[kind].exec(message.replace(/\s+/g, ' '));
}

export function isKind(message: Reason, kind: ErrorKind): boolean {
  return match(message, kind) !== null;
}

/** For a kind whose pattern has groups. */
export function nameIn(message: Reason, kind: ErrorKind): string | undefined {
  return match(message, kind)?.slice(1).find(Boolean);
}

export function clashIn(warning: string): string | undefined {
  return match(warning, 'clash')?.[1];
}

/** A project can make it an error to use a deprecated name. */
export function lostNameIn(message: Reason): string | undefined {
  return nameIn(message, 'unknownName') ?? nameIn(message, 'deprecatedName');
}
