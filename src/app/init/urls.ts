import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { baseUrl } from '../../domain/config/values.js';

/** People paste the endpoint from a provider's docs, where the config wants the URL above it. */
const ENDPOINT = /\/(chat\/completions|completions|responses|messages|models)\/*$/;

/** A URL as the config holds it. The failure is a sentence, and never repeats the URL, which may hold a secret. */
export function gatewayUrl(typed: string): Either<string, string> {
  const decoded = baseUrl(ENDPOINT).decode(typed.trim().replace(ENDPOINT, ''));
  return decoded._tag === 'Right'
    ? right(decoded.right)
    : left(`The URL ${decoded.left[0]?.message ?? 'is not valid.'}`);
}
