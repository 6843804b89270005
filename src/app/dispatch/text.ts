export const clipped = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;

export const oneLine = (text: string, most: number): string =>
  clipped(
    text
      .slice(0, 4 * most)
      .replace(/\s+/g, ' ')
      .trim(),
    most,
  );

/** The first few paths, and how many more there are. */
export const abridged = (paths: readonly string[], most = 20): string[] =>
  paths.length > most ? [...paths.slice(0, most), `${paths.length - most} more`] : [...paths];

export const listed = (paths: readonly string[]): string => paths.map((path) => oneLine(path, 200)).join(', ');

/** A model's text, with nothing that could hide or reorder a part of it. */
export const withNothingHidden = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, '\uFFFD');

/** Set off, so that none of it passes for sonata's own. */
export const shownExactly = (text: string): string => withNothingHidden(text).replace(/^/gm, '  | ');
