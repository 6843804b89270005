// Puts a config's extras into a request, for model calls and lists of models alike.
import { mergeBodies } from '../../domain/config/body.js';
import type { CallExtras, Extras, HeaderValues } from '../../ports/index.js';
import { SHORTEST_SECRET } from './safe-line.js';

export const urlWith = (url: string, extras: Extras | undefined): string =>
  extras?.query ? `${url}${url.includes('?') ? '&' : '?'}${extras.query}` : url;

export function headersWith(headers: HeaderValues, extras: Extras | undefined): HeaderValues {
  if (!extras?.headers) return headers;
  // Betas are a list, and the request needs those that it has.
  const betas = [headers['anthropic-beta'], extras.headers['anthropic-beta']].filter(Boolean).join(',');
  return { ...headers, ...extras.headers, ...(betas && { 'anthropic-beta': betas }) };
}

export function bodyWith(body: object, extras: CallExtras | undefined): object {
  if (!extras?.body) return body;
  return extras.onlyAdds ? mergeBodies(extras.body, body) : mergeBodies(body, extras.body);
}

/** What a gateway's error must not repeat. A short value is a switch, and hiding it would garble the message. */
export function secretsIn({ query = '', headers = {} }: Extras = {}): string[] {
  const pairs = query.split('&').filter((pair) => !pair.startsWith('api-version='));
  const written = pairs.map((pair) => pair.slice(pair.indexOf('=') + 1));
  const values = [...written, ...new URLSearchParams(pairs.join('&')).values(), ...Object.values(headers)];
  return [...new Set(values)].filter((value) => value.length >= SHORTEST_SECRET);
}
