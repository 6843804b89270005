/** A word that a shell reads as itself. Claude Code's settings hold commands in this spelling, and doctor compares them. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replace(/'+/g, `'"$&"'`)}'`;
