import { isLeft, right } from 'fp-ts/lib/Either.js';
import { didYouMean } from '../../domain/config/suggest.js';
import type { Config, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { parseKey } from '../auth/parse-key.js';
import type { Session } from './plan.js';

export interface FoundKey {
  readonly key: string;
  /** Where it came from, in words, if it is not stored yet. */
  readonly source?: string;
}

/** The keys that flags point to. No failure repeats a flag's value, which may be a key given by mistake. */
export function givenKeys({ request, credentials }: Session, { gateways }: Config): Result<Map<string, FoundKey>> {
  const { pipedKey, keyVariables = [] } = request;
  const offered = pipedKey ? [{ ...pipedKey, source: 'standard input', flag: '--key-stdin' }] : [];
  for (const pair of keyVariables) {
    const [, gateway = '', variable = ''] = /^([^=]+)=([A-Za-z_]\w*)$/.exec(pair) ?? [];
    const text = credentials.keyFromEnvironment(variable);
    if (text === undefined)
      return fail('bad-input', '--key-env takes gateway=VARIABLE, with the name of a variable that is set.');
    offered.push({ gateway, text, source: `$${variable}`, flag: '--key-env' });
  }

  const keys = new Map<string, FoundKey>();
  for (const { gateway, text, source, flag } of offered) {
    if (gateways.get(gateway)?.auth !== 'api-key')
      return fail('bad-input', `${flag} names no gateway that takes a key.${didYouMean(gateway, gateways.keys())}`);
    const key = parseKey(text);
    if (isLeft(key)) return fail('bad-input', `${source}: ${key.left.message}`);
    keys.set(gateway, { key: key.right, source });
  }
  return right(keys);
}
