import { LEVELS } from '../../domain/config/effort.js';
import { formatKeyPath } from '../../domain/config/index.js';
import { credentialFor, replacingCommand, type Keyring } from '../../domain/config/keyring.js';
import { usesLogin } from '../../domain/config/logins.js';
import { tierAgents } from '../../domain/delegation/agents.js';
import { formatUsd, toUsd } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import type { Attempt, AttemptOutcome, Config, Cost } from '../../ports/index.js';
import { run } from './finding.js';
import { tableOf, type ServedModel } from './served-models.js';

/** A model at the lowest level that a tier pins it to, since some gateways refuse tools only beside a level. */
export function trialName(key: string, config: Config): string {
  const pinned = tierAgents(config).flatMap(({ candidates }) => candidates.map((candidate) => candidate.key));
  const names = LEVELS.map((level) => `${key}@${level}`);
  return names.find((name) => pinned.includes(name)) ?? key;
}

export function costOf(attempts: readonly Attempt[]): string {
  const sum = (kind: keyof Cost): number => sumOf(attempts, ({ cost }) => cost[kind]);
  const parts = [
    sum('priced') > 0 && formatUsd(toUsd(sum('priced'))),
    sum('covered') > 0 && `${formatUsd(toUsd(sum('covered')))} covered`,
    sum('unpricedTokens') > 0 && `${sum('unpricedTokens')} tokens unpriced`,
  ];
  return parts.filter(Boolean).join(', ') || formatUsd(0);
}

/** What to do about a trial that failed, by how its last call ended. */
export function fixFor(
  outcome: AttemptOutcome | 'cap' | undefined,
  { key, gateway }: ServedModel,
  ring: Keyring,
): string {
  const [file, credential, isPlan] = [ring.source.path, credentialFor(gateway, ring), usesLogin(gateway)];
  const [model, host] = [`[${formatKeyPath(['models', key])}]`, `[${formatKeyPath(tableOf(gateway))}]`];
  switch (outcome) {
    case 'cap':
      return 'Raise that cap or wait, then run `sonata doctor --live` again.';
    case 'bad-key':
      return run(replacingCommand(gateway.name, credential._tag === 'Right' ? credential.right : {}));
    case 'no-credit':
    case 'quota':
      if (isPlan) return `Wait for the allowance of ${gateway.name} to reset, or move to a larger plan.`;
      return `Add credit at ${gateway.name}, or wait for its allowance to reset.`;
    case 'unreachable':
      if (isPlan) return 'Check your connection and proxy, then run `sonata doctor --live` again.';
      return `Start the server, or correct \`base_url\` under ${host} in ${file}.`;
    case 'not-found':
    case 'bad-request':
      if (isPlan) return `Check \`id\` under ${model} in ${file}, and that your plan has that model.`;
      return `Check \`id\` and \`api\` under ${model}, and \`base_url\` under ${host}, in ${file}.`;
    default:
      return `Run \`sonata doctor --live\` again. If it keeps failing, take ${key} out of its tiers with \`sonata agents\`.`;
  }
}
