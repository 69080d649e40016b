// Keeps an extraction to an absolute path inside the working folder. A run with admitted proofs would write broken code.

/** The folder in `Extraction "/a/b/x.ml"` and in `Set Extraction Output Directory "/a/b"`. */
const ABSOLUTE = /(?<=\bExtraction\s*")\/(?:[^"]*\/)?|(?<=\bExtraction\s+Output\s+Directory\s*")\/[^"]*/g;

export function extractsOutside(code: string): boolean {
  return code.includes('Extraction') && code.search(ABSOLUTE) >= 0;
}

/** No offset changes. A folder that is missing stays, since Rocq then writes nothing and says so. */
export function extractingInPlace<T extends string>(text: T, exists: (folder: string) => boolean = () => true): T {
  if (!text.includes('Extraction')) return text;
  const inPlace = (folder: string, at: number): string =>
    folder.length > 1 && (exists(folder) || !/Extraction\s*"$/.test(text.slice(0, at)))
      ? '.'.padEnd(folder.length, '/')
      : folder;
  return text.replace(ABSOLUTE, inPlace) as T;
}
