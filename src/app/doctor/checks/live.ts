import { getOrElseW, isLeft, left, right, type Either } from 'fp-ts/lib/Either.js';
import { LEVELS } from '../../../domain/config/effort.js';
import { keyCommandFor } from '../../../domain/config/extras.js';
import { credentialFor, replacingCommand, type Keyring } from '../../../domain/config/keyring.js';
import { usesLogin } from '../../../domain/config/logins.js';
import { formatKeyPath } from '../../../domain/config/problem.js';
import { surroundingsOf, type Surroundings } from '../../../domain/config/surroundings.js';
import { tierAgents } from '../../../domain/delegation/agents.js';
import { formatUsd, toUsd } from '../../../domain/money/amounts.js';
import { sumOf } from '../../../domain/money/tally.js';
import type { ROUTER_PORTS } from '../../../domain/routing/context.js';
import { createRouter, type RouteOptions, type Router } from '../../../domain/routing/router.js';
import type { Attempt, AttemptOutcome, Block, Config, Cost, MessagesRequest, Needs } from '../../../ports/index.js';
import { servedModels, tableOf, type ServedModel } from '../../agents/served-models.js';
import type { Check } from '../check.js';
import { failure, fine, note, run, type Finding } from '../finding.js';
import { blocksOf, sampleRequest, sequelTo, usesResult } from '../tool-sample.js';
import { accessFinding } from './keys.js';
import { checkLedger } from './money.js';

/** A model at the lowest level that a tier pins it to, since some gateways refuse tools only beside a level. */
function nameToTry(key: string, config: Config): string {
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

/** What to do about a model that failed, by how its last call ended. */
function fixFor(outcome: AttemptOutcome | 'cap' | undefined, { key, gateway }: ServedModel, ring: Keyring): string {
  const [file, credential, isPlan] = [ring.source.path, credentialFor(gateway, ring), usesLogin(gateway)];
  const [model, host] = [`[${formatKeyPath(['models', key])}]`, `[${formatKeyPath(tableOf(gateway))}]`];
  switch (outcome) {
    case 'cap':
      return 'Raise that cap or wait, then run `sonata doctor --live` again.';
    case 'bad-key':
      if (keyCommandFor(gateway, ring))
        return `Run the \`api_key_command\` of ${gateway.name} in a terminal, and log in again if it asks you to.`;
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

const AT_A_TIME = 4;
export const LIVE_LIMIT_MS = 90_000;
/** Two turns, each of which the router may repair and send again. */
export const MOST_ATTEMPTS = 4;

type Ask = (request: MessagesRequest) => Promise<Either<string, Block[]>>;

const asking =
  (router: Router, options: RouteOptions): Ask =>
  async (request) => {
    const reply = await router.route(request, options);
    if (reply.kind === 'claude') return left("the router takes this name for one of Claude's own");
    if (reply.kind === 'answered') return right(blocksOf(reply.events));
    if (reply.kind !== 'refused') return left(`no answer in ${LIVE_LIMIT_MS / 1000} s`);
    // A refusal lists its causes, and one model has one.
    return left(reply.refusal.message.replace(/^No model .*\n- .*? \((.*?)\)(: .*)[^]*/, '$1$2'));
  };

/** Resolves to what went wrong, if anything did. */
async function converse(ask: Ask, model: string): Promise<string | undefined> {
  const first = await ask(sampleRequest(model));
  if (isLeft(first)) return first.left;
  const sequel = sequelTo(first.right);
  if (!sequel) return 'it answered without calling the tool';
  const second = await ask(sampleRequest(model, sequel));
  if (isLeft(second)) return `on the second turn, ${second.left}`;
  return usesResult(second.right) ? undefined : "its answer did not use the tool's result";
}

export async function tryModel(
  ports: Needs<(typeof ROUTER_PORTS)[number]>,
  model: ServedModel,
  around: Surroundings,
  directory: string,
): Promise<Finding> {
  const { clock, store } = ports;
  const candidate = nameToTry(model.key, around.source.config);
  const name = `live ${candidate}`;
  if (model.gateway.auth === 'session')
    return note(name, 'not called: only a Claude Code session has its credential', 'Try it from Claude Code.');
  const access = accessFinding(model.gateway, around);
  if (access?.fix && !access.ok) return failure(name, `not called: ${access.detail}`, access.fix);

  const [session, limit, startedAt] = [`doctor-${crypto.randomUUID()}`, new AbortController(), clock.now()];
  const cancel = clock.after(LIVE_LIMIT_MS, () => limit.abort());
  // With a router of its own, one model's failure cools no other.
  const ask = asking(createRouter(ports), { directory, session, signal: limit.signal });
  const cause = await converse(ask, candidate).finally(cancel);
  const seconds = ((clock.now() - startedAt) / 1000).toFixed(1);

  const attempts = getOrElseW(() => [])(await store.recent({ session, since: startedAt }, MOST_ATTEMPTS));
  const figures = `${seconds} s, ${costOf(attempts)}`;
  if (cause === undefined) return fine(name, `called the tool and used its result (${figures})`);
  const outcome = cause.includes('[budget]') ? 'cap' : attempts[0]?.outcome;
  return failure(name, `${cause} (${figures})`, fixFor(outcome, model, around));
}

/** Goes the router's own way, so each call is checked for trust, priced, capped and recorded. */
export const checkLive: Check = async (ports, subject) => {
  const around = isLeft(subject.loaded) ? subject.loaded : await surroundingsOf(ports, subject.loaded.right);
  if (isLeft(around) || (await checkLedger(ports, subject)).some(({ ok }) => !ok))
    return [failure('live', 'no model was called', 'Mend the failures above, then run `sonata doctor --live` again.')];
  const models = servedModels(around.right.source.config);
  if (models.length === 0) return [note('live', 'no model has a gateway', 'Run `sonata init` to add one.')];

  const findings: Finding[] = [];
  const queue = models.entries();
  const work = async (): Promise<void> => {
    for (const [index, model] of queue) findings[index] = await tryModel(ports, model, around.right, subject.directory);
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, work));
  return findings;
};
