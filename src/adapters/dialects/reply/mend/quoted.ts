/** Whether Markdown quotes what follows `before`: in inline code, a block quote or an indented block. */
export function isInMarkdownQuote(before: string): boolean {
  const start = before.lastIndexOf('\n') + 1;
  const line = before.slice(start);
  const isIndented = /^( {4}|\t)/.test(line) && before.endsWith('\n\n', start) && before.trim() !== '';
  return isIndented || /^ {0,3}>/.test(line) || line.replaceAll('```', '').split('`').length % 2 === 0;
}
