// A gateway's `headers`. No message repeats a value, which may be a secret.
import { left, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { HeaderValues, Scope } from '../../ports/index.js';
import { anyTable, composite, scalar } from './field.js';

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t -~]*$/;
const LONGEST_VALUE = 16_384;

/** These say where a request goes, and how it and its reply are read. */
const FRAMING =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|accept(-encoding)?|content-(length|type|encoding)|proxy-.*)$/i;

/** These carry a credential, are sonata's own, or have a gateway send the call and its key elsewhere or repeat it. */
const STEERING =
  /^anthropic-|^user-agent$|(^|[-_])(authorization|cookie|api[-_]?key|(virtual|subscription)[-_]key|forwarded|override|session|host|url|base|config|model|fallbacks?|retry|retries)($|[-_])/i;

const headerValue = scalar(t.string, 'text in quotes', { type: 'string', pattern: VALUE.source }, (text) => {
  if (text.length > LONGEST_VALUE) return left(`is longer than ${LONGEST_VALUE} characters. Shorten it.`);
  return VALUE.test(text)
    ? right(text.trim())
    : left('holds a line break, or a character that is not plain ASCII, which a header cannot carry. Remove it.');
});

export const headerTable = composite(
  anyTable,
  'a table such as { "X-Team" = "payments" }',
  { type: 'object', propertyNames: { pattern: NAME.source }, additionalProperties: headerValue.schema },
  (input, walker): HeaderValues => {
    const seen = new Set<string>();
    const entries = Object.entries(input).map(([name, written]): [string, string] => {
      if (!NAME.test(name))
        walker.refuse([name], () => 'is no header name. Use letters, digits and dashes, with no space or colon.');
      else if (seen.has(name.toLowerCase()))
        walker.refuse([name], () => 'is set twice, since case does not count in a header name. Remove one.');
      seen.add(name.toLowerCase());
      return [name, walker.visit([name], headerValue, written) ?? ''];
    });
    return Object.fromEntries(entries);
  },
);

export const isFraming = (name: string): boolean => FRAMING.test(name);

export const isMachineOnlyHeader = (name: string): boolean => isFraming(name) || STEERING.test(name);

/** Those that a config of this scope may send, with names in lower case. */
export function resolveHeaders(written: HeaderValues | null | undefined, scope: Scope): HeaderValues | undefined {
  const allowed = Object.entries(written ?? {}).filter(([name]) => scope === 'machine' || !isMachineOnlyHeader(name));
  if (allowed.length === 0) return undefined;
  return Object.fromEntries(allowed.map(([name, value]) => [name.toLowerCase(), value]));
}
