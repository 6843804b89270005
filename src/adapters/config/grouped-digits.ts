// Much of the world writes a thousand as 1.000, which TOML reads as one. Only the file's text shows it.
import type { ConfigProblem } from '../../domain/config/problem.js';
import { GROUPED } from '../../domain/money/amounts.js';

/** Prices and confidences do have three decimals. */
const COUNTS = /_usd$|_seconds$|^context_window$|^max_output_tokens$|^router$/;

export async function groupedDigits(text: string): Promise<ConfigProblem[]> {
  if (!new RegExp(String.raw`=\s*\+?${GROUPED}\b`).test(text)) return [];
  const { spelledValues } = await import('./key-lines.js');
  return spelledValues(text)
    .filter(({ path, source }) => COUNTS.test(String(path.at(-1))) && new RegExp(`^\\+?${GROUPED}$`).test(source))
    .map(({ path, source }) => ({
      path,
      message: `${source} reads as ${Number(source)}, since "." is the decimal point. Write ${source.replace('.', '_')} or ${Number(source)}, whichever you mean.`,
    }));
}
