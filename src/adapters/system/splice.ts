export const splice = (text: string, from: number, to: number, replacement = ''): string =>
  text.slice(0, from) + replacement + text.slice(to);
