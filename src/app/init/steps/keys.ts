// Finds each gateway's key and checks it by asking for the gateway's models.
import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import { commandKey, extrasFor, keyCommandFor } from '../../../domain/config/extras.js';
import { borrowedKey, keysFor } from '../../../domain/config/keyring.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import { distrust } from '../../../domain/config/trust.js';
import { originOf } from '../../../domain/known/origins.js';
import { knownProvidersAt } from '../../../domain/known/providers.js';
import type { Config, GatewayConfig, Listing, ListRequest, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { addKey } from '../../auth/manage-keys.js';
import { maskKey, parseKey } from '../../auth/parse-key.js';
import {
  configOf,
  draftOf,
  inOrder,
  withChanges,
  withListing,
  withNotes,
  type Plan,
  type Session,
  type Step,
} from '../plan.js';
import { usualKeyVariable } from '../provider-choice.js';
import { setSource } from './logins.js';

const needsKey = ({ baseUrl }: GatewayConfig): boolean => knownProvidersAt(baseUrl).length > 0;

const configsOf = (plan: Plan) => ({ source: draftOf(plan), machine: plan.drafts.machine });

const choiceOf = (plan: Plan, { name }: GatewayConfig) => plan.providers.find((choice) => choice.name === name);

function listWith(plan: Plan, { modelLists, once }: Session, gateway: GatewayConfig, key?: string): Promise<Listing> {
  const request: ListRequest = {
    baseUrl: gateway.baseUrl,
    provider: gateway.provider,
    key,
    extras: extrasFor(gateway, configsOf(plan)),
    isPreset: choiceOf(plan, gateway)?.isPreset === true,
  };
  return once(['list', gateway.name, gateway.baseUrl, key], () => modelLists.list(request));
}

async function heldKeys(plan: Plan, { credentials }: Session, name: string): Promise<Result<string[]>> {
  const stored = await credentials.keys();
  if (isLeft(stored)) return stored;
  const variable = plan.drafts.machine.config.gateways.get(name)?.apiKeyEnv;
  const fromVariable = variable && credentials.keyFromEnvironment(variable);
  return right([...(fromVariable ? [fromVariable] : []), ...(stored.right.get(name) ?? [])]);
}

function keyInEnvironment(plan: Plan, { credentials }: Session, gateway: GatewayConfig): FoundKey | undefined {
  const listed = choiceOf(plan, gateway)?.keyVariables?.find((name) => credentials.keyFromEnvironment(name));
  const variable = listed ?? usualKeyVariable(gateway, credentials) ?? '';
  const key = parseKey(credentials.keyFromEnvironment(variable) ?? '');
  return isLeft(key) ? undefined : { key: key.right, source: `$${variable}` };
}

/** It names the host, so that its answer is never taken for the key of another. */
export const keyQuestion = ({ name, baseUrl }: GatewayConfig): string =>
  `API key for ${name} at ${new URL(baseUrl).host} (enter for none)`;

async function askForKey(
  session: Session,
  gateway: GatewayConfig,
  why?: string,
): Promise<Result<FoundKey | undefined>> {
  const typed = await session.prompts.secret((why ? `${why}\n` : '') + keyQuestion(gateway));
  if (isLeft(typed)) return typed;
  if (typed.right.trim() === '') return right(undefined);
  const key = parseKey(typed.right);
  return isRight(key) ? right({ key: key.right, source: 'the prompt' }) : askForKey(session, gateway, key.left.message);
}

interface Contact {
  readonly found?: FoundKey;
  readonly listing: Listing;
}

/** In a terminal, asks for a key until one is accepted or the user gives none. */
async function contact(
  plan: Plan,
  session: Session,
  gateway: GatewayConfig,
  first?: FoundKey,
): Promise<Result<Contact>> {
  const choice = choiceOf(plan, gateway);
  const list = (found?: FoundKey): Promise<Listing> => listWith(plan, session, gateway, found?.key);
  // Many gateways list their models to anyone, so a list does not show that no key is needed.
  const mayNeedKey = !first && (needsKey(gateway) || choice?.isTyped === true);
  let found = first;
  let listing = session.mayAsk && mayNeedKey ? undefined : await list(found);
  while (!listing || (session.mayAsk && listing.outcome === 'refused')) {
    const fault = found ? `The key from ${found.source ?? 'the store'} was refused` : 'A key is needed';
    const typed = await askForKey(
      session,
      gateway,
      listing?.outcome === 'refused' ? `${fault}: ${listing.reason}.` : undefined,
    );
    if (isLeft(typed)) return typed;
    if (!typed.right) return right({ listing: await list() });
    found = typed.right;
    listing = await list(found);
  }
  return right({ found, listing });
}

function notesOn(gateway: GatewayConfig, { found, listing }: Contact): string[] {
  const { name } = gateway;
  const add = `sonata auth add ${shellWord(name)}`;
  if (listing.outcome === 'refused' && found) return [`The key of ${name} was refused: ${listing.reason}. Run: ${add}`];
  const lacksKey = !found && (listing.outcome === 'refused' || needsKey(gateway));
  const isUnproven = listing.outcome === 'listed' && found?.source !== undefined && !listing.provesKey;
  return [
    lacksKey && `${name} has no key yet. Run: ${add}`,
    listing.outcome === 'unavailable' &&
      `${name} did not list its models${found ? ', so its key is unchecked' : ''}: ${listing.reason}.`,
    isUnproven && `${name} lists its models to anyone, so its key is unchecked. \`sonata doctor --live\` tries it.`,
  ].filter((note) => note !== false);
}

/** Lists a gateway's models with the key that opencode holds, which stays opencode's. */
const connectByOpencode =
  (gateway: GatewayConfig): Step =>
  async (plan, session) => {
    const { name, baseUrl } = gateway;
    const trust = await session.credentials.trust();
    if (isLeft(trust)) return trust;
    const choice = choiceOf(plan, gateway);
    // A URL that was typed in this run is trusted only once the plan is carried out.
    const origins = choice?.isTyped ? new Map([[name, [originOf(baseUrl)]]]) : trust.right.origins;
    const keys = keysFor(gateway, {
      ...configsOf(plan),
      grants: { ...trust.right, origins },
      logins: session.logins,
      keys: new Map(),
      keyFromEnvironment: () => undefined,
    });
    if (isLeft(keys)) return right(withNotes(plan, `${name}: ${keys.left.message}`));
    const listing = await listWith(plan, session, gateway, keys.right[0]);
    if (listing.outcome === 'listed') return right(withListing(plan, name, listing));
    return right(withNotes(plan, `${name} did not list its models with opencode's key: ${listing.reason}.`));
  };

/** Lists a gateway's models with the key that its command prints, which is never stored. */
const connectByCommand =
  (gateway: GatewayConfig, command: readonly string[]): Step =>
  async (plan, session) => {
    const { name } = gateway;
    const key = await session.once(['key', command], () => commandKey(session.credentials, command));
    if (isLeft(key)) return right(withNotes(plan, `${name}: ${key.left.message}.`));
    const listing = await listWith(plan, session, gateway, key.right);
    if (listing.outcome === 'listed') return right(withListing(plan, name, listing));
    return right(withNotes(plan, `${name} did not list its models with the key of its command: ${listing.reason}.`));
  };

async function wantsOpencodeKey(session: Session, gateway: GatewayConfig): Promise<Result<boolean>> {
  const key = borrowedKey(gateway, session.logins);
  if (key === undefined || usualKeyVariable(gateway, session.credentials)) return right(false);
  if (!session.mayAsk) return right(true);
  return session.prompts.confirm(`Use the ${gateway.name} key that opencode holds (${maskKey(key)})?`, true);
}

const connect =
  (gateway: GatewayConfig, given: FoundKey | undefined): Step =>
  async (plan, session) => {
    const { name } = gateway;
    if (gateway.credentialSource === 'opencode')
      return given
        ? fail('conflict', `${name} uses opencode's key. To store another, add --credential-source ${name}=sonata.`)
        : connectByOpencode(gateway)(plan, session);
    const command = keyCommandFor(gateway, configsOf(plan));
    if (command)
      return given
        ? fail('conflict', `${name} gets its key from api_key_command. To store one, remove that line first.`)
        : connectByCommand(gateway, command)(plan, session);
    const [held, grants] = [await heldKeys(plan, session, name), await session.credentials.trust()];
    if (isLeft(held)) return held;
    if (isLeft(grants)) return grants;
    const choice = choiceOf(plan, gateway);
    const question = { gateway, source: draftOf(plan), machine: plan.drafts.machine.config, grants: grants.right };
    const refusalFor = (hasKey: boolean): string | undefined =>
      choice?.isTyped ? undefined : distrust({ ...question, hasKey });
    const refusal = refusalFor(given !== undefined || held.right.length > 0);
    if (refusal) return given ? fail('conflict', refusal) : right(withNotes(plan, refusal));

    const [key] = held.right;
    const isTyped = session.request.typesKeyOf?.includes(name) && !refusalFor(true);
    const typed = isTyped ? await askForKey(session, gateway) : right(undefined);
    if (isLeft(typed)) return typed;
    const first = typed.right ?? given ?? (key ? { key } : keyInEnvironment(plan, session, gateway));
    const borrows = (typed.right ?? given ?? key) ? right(false) : await wantsOpencodeKey(session, gateway);
    if (isLeft(borrows)) return borrows;
    if (borrows.right) return connectByOpencode({ ...gateway, credentialSource: 'opencode' })(plan, session);
    // With no credential_source, the router would fall back on the very key that the user has declined.
    const isDeclined = session.mayAsk && !first && borrowedKey(gateway, session.logins) !== undefined;
    if (isDeclined) {
      const edited = setSource(plan, session, name, 'sonata');
      return isLeft(edited)
        ? edited
        : connect({ ...gateway, credentialSource: 'sonata' }, given)(edited.right, session);
    }
    // A gateway that may be reached only without a key is not asked for one.
    const reached = await contact(plan, { ...session, mayAsk: session.mayAsk && !refusalFor(true) }, gateway, first);
    if (isLeft(reached)) return reached;
    const { found, listing } = reached.right;
    if (listing.outcome === 'refused' && found?.source)
      return fail('bad-input', `The key for ${name}, from ${found.source}, was refused: ${listing.reason}.`);

    const keySources = found ? new Map(plan.keySources).set(name, found.source ?? 'the store') : plan.keySources;
    const next = withNotes(withListing({ ...plan, keySources }, name, listing), ...notesOn(gateway, reached.right));
    if (!found || held.right.includes(found.key)) return right(next);
    const make = () =>
      addKey(session, { gateway: name, typed: found.key, append: false, directory: session.request.directory });
    const what = `${held.right.length > 0 ? 'replace' : 'store'} the key of ${name}`;
    return right(withChanges(next, { action: 'update', path: plan.paths.keys, what, make }));
  };

export const connectGateways: Step = (plan, session) => {
  const config = configOf(plan);
  const given = givenKeys(session, config);
  if (isLeft(given)) return given;
  const gateways = [...config.gateways.values()].filter(({ auth }) => auth === 'api-key');
  return inOrder(gateways.map((gateway) => connect(gateway, given.right.get(gateway.name))))(plan, session);
};

interface FoundKey {
  readonly key: string;
  /** Where it came from, in words, if it is not stored yet. */
  readonly source?: string;
}

/** The keys that flags point to. No failure repeats a flag's value, which may be a key given by mistake. */
function givenKeys({ request, credentials }: Session, { gateways }: Config): Result<Map<string, FoundKey>> {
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
