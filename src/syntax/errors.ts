// What Rocq's error messages name.

const UNKNOWN =
  /(?:reference|variable) (\S+) was not found|No such hypothesis: (\S+?)\.?$|Unbound (?:value|constructor) (\S+?)\.?$|^(\S+) not a defined object/m;

export function unknownName(message: string): string | undefined {
  return UNKNOWN.exec(message.replace(/\s+/g, ' '))?.slice(1).find(Boolean);
}
