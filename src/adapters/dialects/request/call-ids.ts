import type { Quirks } from '../../../domain/known/quirks.js';
import { digest, ownCallId } from '../provider-state.js';
import type { Attempt } from './attempt.js';

interface IdStyle {
  readonly valid: RegExp;
  readonly make: (seed: string, name: string, position: number) => string;
}

const STYLES: Record<Quirks['callIds'], IdStyle> = {
  any: { valid: /^[\w-]{1,40}$/, make: (seed) => `call_${digest(seed, 24)}` },
  'nine-characters': { valid: /^[a-zA-Z0-9]{9}$/, make: (seed) => digest(seed, 9) },
  // Kimi imitates the ids that it sees, and its server can parse only its own form.
  numbered: { valid: /^functions\..+:\d+$/, make: (_seed, name, position) => `functions.${name}:${position}` },
};

/**
 * Gives each call of a conversation, in order, a distinct id that the gateway takes: its own where it issued one.
 * An id depends only on the calls before it, so it is the same on every turn.
 */
export function callIdsFor({ issuer, quirks }: Attempt): (id: string, name: string) => string {
  const { valid, make } = STYLES[quirks.callIds];
  const taken = new Set<string>();
  return (id, name) => {
    let wireId = ownCallId(issuer, id) ?? (valid.test(id) ? id : undefined);
    if (quirks.callIds === 'nine-characters' && !valid.test(wireId ?? '')) wireId = undefined;
    for (let position = taken.size; wireId === undefined || taken.has(wireId); position++)
      wireId = make(`${id} ${position}`, name, position);
    taken.add(wireId);
    return wireId;
  };
}
