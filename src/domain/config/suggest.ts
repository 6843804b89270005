function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const above = row;
    row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const replaced = (above[column] ?? 0) + (from[line] === to[column] ? 0 : 1);
      row.push(Math.min(replaced, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
  }
  return row[to.length] ?? 0;
}

const LONGEST_TYPO = 200;

/** The known word that `typed` most likely meant, if any is close. */
export function nearest(typed: string, known: Iterable<string>): string | undefined {
  if (typed.length > LONGEST_TYPO) return undefined;
  let best: string | undefined;
  let bar = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const word of known) {
    const isCutShort = typed.length > 2 && word.startsWith(typed);
    const distance = isCutShort ? 1 : editDistance(typed.toLowerCase(), word.toLowerCase());
    if (distance < bar && distance < word.length) [best, bar] = [word, distance];
  }
  return best;
}

/** A sentence to append to a refusal, with its leading space, or nothing. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const word = nearest(typed, known);
  return word === undefined ? '' : ` Did you mean "${word}"?`;
}
