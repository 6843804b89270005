// What a provider needs back rides in the reply's own blocks, under a tag that names its issuer.
import { hash, randomUUID } from 'node:crypto';
import { CALL_ID_DIGITS, CALL_ID_PREFIX, carriedBy } from '../../domain/marks/call-id.js';
import type { Target } from '../../ports/index.js';

/** The client names files after call ids, so the id that one carries must leave it short enough for that. */
const LONGEST_CARRIED_ID = 128;
const CARRIED_ID = /^([0-9a-f]{10})_([\w-]+)$/;

export const digest = (text: string, length: number): string => hash('sha256', text).slice(0, length);

export const issuerOf = ({ dialect, baseUrl, modelId }: Target): string =>
  digest(`${dialect} ${baseUrl} ${modelId}`, 10);

export const seal = (issuer: string, state: string): string => `sonata:${issuer}:${state}`;

/** The state in a signature, if `issuer` put it there. */
export function unseal(issuer: string, signature: string | undefined): string | undefined {
  const tag = seal(issuer, '');
  return signature?.startsWith(tag) ? signature.slice(tag.length) : undefined;
}

/** Tells states apart by their length and three samples, so that a long one need not be read. */
export function fingerprint(state: string): string {
  const middle = state.length >> 1;
  return digest(`${state.length} ${state.slice(0, 256)} ${state.slice(middle, middle + 64)} ${state.slice(-64)}`, 12);
}

export const randomId = (): string => randomUUID().replaceAll('-', '').slice(-CALL_ID_DIGITS);

/** A fresh id for the client, which carries the gateway's own. */
export function mintCallId(issuer: string, ownId: string | null | undefined): string {
  const id = CALL_ID_PREFIX + randomId();
  if (!ownId?.trim() || Buffer.byteLength(ownId) > LONGEST_CARRIED_ID) return id;
  return `${id}_${issuer}_${Buffer.from(ownId).toString('base64url')}`;
}

/** The id that `issuer` gave a call, if the call is its own. */
export function ownCallId(issuer: string, id: string): string | undefined {
  const [, tag, carried = ''] = CARRIED_ID.exec(carriedBy(id)) ?? [];
  return tag === issuer ? Buffer.from(carried, 'base64url').toString() : undefined;
}

/** Google's stand-in for the thought signature of a call that another model made. */
export const UNSIGNED_CALL = 'skip_thought_signature_validator';
