import { createHash } from 'node:crypto';
import { spelledValues } from './key-lines.js';

/** Its few digits show that a value has changed, and give nothing of it away. */
const standIn = (secret: string): string => `<hidden ${createHash('sha256').update(secret).digest('hex').slice(0, 4)}>`;

/** A config's text without its header values and queries. They go by their place, so no other text can be hidden. */
export function hideSecrets(text: string): string {
  if (!/headers|\?/.test(text)) return text;
  const values = spelledValues(text.replace(/^\uFEFF/, ' '));
  // In a file that does not parse, any text may be one.
  if (values.length === 0) return text.replace(/(?<==[ \t]*)["'].*/g, standIn);
  let [shown, end] = ['', 0];
  for (const { path, source, start } of values.sort((a, b) => a.start - b.start)) {
    if (path[1] !== 'gateways') continue;
    const safe = path[3] === 'base_url' ? source.replace(/(?<=\?).*[^"']/s, standIn) : source;
    shown += text.slice(end, start) + (path[3] === 'headers' ? `"${standIn(source)}"` : safe);
    end = start + source.length;
  }
  return shown + text.slice(end);
}
