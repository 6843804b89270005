import { isLeft, isRight, left, right, type Either } from 'fp-ts/lib/Either.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import { originOf } from '../../../domain/known/origins.js';
import type { GatewayConfig, KeysByName, Problem, Result, TrustGrants } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { changeTrust } from '../../auth/manage-trust.js';
import { fieldEdits } from '../offers.js';
import {
  configOf,
  editConfig,
  hasModels,
  inOrder,
  withChanges,
  withNotes,
  type Plan,
  type Session,
  type Step,
} from '../plan.js';
import {
  gatewayNameProblem,
  isOwnVendor,
  parseProvider,
  PRESET_NAMES,
  presetsInEnvironment,
  type ProviderChoice,
} from '../provider-choice.js';

/** In a terminal, init answers this by asking for one. */
export const NO_PROVIDER: Problem = {
  kind: 'bad-input',
  message: `Name a provider with --providers: name=url, its id at models.dev, or one of ${PRESET_NAMES.join(', ')}.`,
};

/** Only a name that is not known otherwise is worth a download. */
export async function readProvider(
  plan: Plan,
  { catalog, once }: Session,
  text: string,
): Promise<Either<string, ProviderChoice>> {
  const known = gatewaysKnownTo(plan);
  const parsed = parseProvider(text.trim(), known);
  if (isRight(parsed) || gatewayNameProblem(text.trim())) return parsed;
  const isCurrent = (await catalog.models())?.providers.get(text.trim().toLowerCase())?.sdk !== undefined;
  if (!isCurrent) await once(['providers'], () => catalog.updateModels());
  return parseProvider(text.trim(), known, await catalog.models());
}

const gatewaysKnownTo = (plan: Plan): ReadonlyMap<string, GatewayConfig> =>
  new Map([...plan.drafts.machine.config.gateways, ...configOf(plan).gateways]);

/** What is stored by gateway name. */
export interface Held {
  readonly keys: KeysByName;
  readonly grants: TrustGrants;
}

export async function heldBy({ credentials }: Session): Promise<Result<Held>> {
  const [keys, grants] = [await credentials.keys(), await credentials.trust()];
  if (isLeft(keys)) return keys;
  return isLeft(grants) ? grants : right({ keys: keys.right, grants: grants.right });
}

/** Keys are stored by name, so one name cannot stand for two hosts. */
export function clash(plan: Plan, { keys, grants }: Held, { name, baseUrl, auth }: ProviderChoice): string | undefined {
  if (auth) return undefined;
  const present = configOf(plan).gateways.get(name);
  if (present) {
    const origin = originOf(baseUrl);
    if (origin !== originOf(present.baseUrl) && (present.headers || present.apiKeyCommand))
      return `The headers or key command of "${name}" belong to ${originOf(present.baseUrl)}. Choose another name, or move it by editing its base_url.`;
    const mayMove =
      origin === originOf(present.baseUrl) || !keys.has(name) || grants.origins.get(name)?.includes(origin);
    if (mayMove) return undefined;
    const [word, host] = [shellWord(name), shellWord(origin)];
    return `The key of "${name}" belongs to ${originOf(present.baseUrl)}. To send it to the new host, run \`sonata auth trust ${word} ${host}\`; to use another, \`sonata auth remove ${word}\`.`;
  }
  const onMachine = plan.drafts.machine.config.gateways.get(name);
  const trusted = grants.origins.get(name) ?? [];
  const homes = [...(onMachine ? [originOf(onMachine.baseUrl)] : []), ...(keys.has(name) ? trusted : [])];
  if (homes.length === 0 || [...homes, ...trusted].includes(originOf(baseUrl))) return undefined;
  return `The name "${name}" and its key belong to ${homes.join(', ')}. Choose another name.`;
}

/** The providers whose key sonata was given. */
async function keyedProviders(plan: Plan, session: Session, held: Held): Promise<string[]> {
  const { pipedKey, keyVariables = [] } = session.request;
  const stored = [...held.keys.keys()].filter((name) => !(session.mayAsk && isOwnVendor(name)));
  const keyed = [...stored, pipedKey?.gateway, ...keyVariables.map((pair) => pair.split('=')[0])];
  const presets = PRESET_NAMES.filter((name) => keyed.includes(name));
  const catalog = await session.catalog.models();
  const isListed = (name = ''): boolean => {
    const choice = parseProvider(name, new Map(), catalog);
    return isRight(choice) && choice.right.name === name && clash(plan, held, choice.right) === undefined;
  };
  return [...presets, ...keyed.filter(isListed)].filter((name) => name !== undefined);
}

const addProvider =
  (text: string, held: Held): Step =>
  async (plan, session) => {
    const known = gatewaysKnownTo(plan);
    const parsed = await readProvider(plan, session, text);
    if (isLeft(parsed)) return fail('bad-input', `--providers: ${parsed.left}`);
    const choice = parsed.right;
    const { name, baseUrl, query, auth } = choice;
    const problem = clash(plan, held, choice);
    if (problem) return fail('conflict', problem);
    const named = { ...plan, providers: [...plan.providers, choice] };
    const path = ['native', 'gateways', name];
    const present = configOf(plan).gateways.get(name);
    const isSame = present?.baseUrl === baseUrl && (query === undefined || query === present.query);
    const provider = present ? undefined : (choice.provider ?? known.get(name)?.provider);
    const fields = auth
      ? { auth, credential_source: known.get(name)?.credentialSource }
      : { base_url: query ? `${baseUrl}?${query}` : baseUrl, provider };
    const edited = editConfig(named, session, isSame ? [] : fieldEdits(path, fields));
    // Only a URL that the user chose is trusted. The one in a project's config may be a stranger's.
    if (isLeft(edited) || plan.scope === 'machine' || !choice.isTyped) return edited;

    const host = originOf(baseUrl);
    if (held.grants.origins.get(name)?.includes(host)) return edited;
    const make = () => changeTrust(session, { isTrusted: true, gateway: name, host });
    return right(
      withChanges(edited.right, { action: 'update', path: plan.paths.trust, what: `trust ${host} as ${name}`, make }),
    );
  };

export const chooseProviders: Step = async (plan, session) => {
  const held = await heldBy(session);
  if (isLeft(held)) return held;
  const add = (texts: readonly string[]): Step =>
    inOrder([...new Set(texts)].map((text) => addProvider(text, held.right)));
  const { providers } = session.request;
  if (providers?.length || configOf(plan).gateways.size > 0 || hasModels(plan))
    return add(providers ?? [])(plan, session);
  if (providers) return left(NO_PROVIDER);
  const keyed = await keyedProviders(plan, session, held.right);
  if (keyed.length > 0) return add(keyed)(plan, session);
  // Keys that happen to be in the environment do not say that the user's source may go to all of those vendors.
  const [first, ...others] = presetsInEnvironment(session.credentials);
  if (!first) return left(NO_PROVIDER);
  const how = session.mayAsk ? 'Open Providers to use one.' : '--providers adds one.';
  const notes = others.length > 0 ? [`The environment also has a key for ${others.join(', ')}. ${how}`] : [];
  return add([first])(withNotes(plan, ...notes), session);
};
