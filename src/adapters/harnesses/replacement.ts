/** An edit that replaces one text with another, as a diff shows it. */
export const replacementOf = (before: string, after: string): string =>
  `${before.replace(/^/gm, '-')}\n${after.replace(/^/gm, '+')}`;
