import { isLeft, isRight, map, right, type Either } from 'fp-ts/lib/Either.js';
import { isLoginAuth, loginOf } from '../../../domain/config/logins.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import { originOf } from '../../../domain/known/origins.js';
import { catalogIdOf, KNOWN_PROVIDERS } from '../../../domain/known/providers.js';
import { SUBSCRIPTIONS } from '../../../domain/known/subscriptions.js';
import type { Choice, GatewayConfig, KeysByName, Result, TrustGrants } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { changeTrust } from '../../auth/manage-trust.js';
import { fieldEdits } from '../offers.js';
import { configOf, editConfig, hasModels, inOrder, withChanges, type Plan, type Session, type Step } from '../plan.js';
import {
  gatewayNameProblem,
  gatewayUrl,
  parseProvider,
  PRESET_NAMES,
  usualKeyVariable,
  type ProviderChoice,
} from '../provider-choice.js';

const OWN_URLS = [
  { value: 'custom', label: 'Another URL', detail: 'any OpenAI-compatible gateway', url: undefined },
  { value: 'local', label: 'A local server', detail: 'Ollama, LM Studio, vLLM', url: 'http://localhost:11434/v1' },
];

const FROM_CATALOG = { value: 'models.dev', label: 'Another provider', detail: 'by its id at models.dev' };

/** Only a name that is not known otherwise is worth a download. */
async function readProvider(plan: Plan, { catalog }: Session, text: string): Promise<Either<string, ProviderChoice>> {
  const known = gatewaysKnownTo(plan);
  const parsed = parseProvider(text.trim(), known);
  if (isRight(parsed) || gatewayNameProblem(text.trim())) return parsed;
  const isCurrent = (await catalog.models())?.providers.get(text.trim().toLowerCase())?.sdk !== undefined;
  if (!isCurrent) await catalog.updateModels();
  return parseProvider(text.trim(), known, await catalog.models());
}

const gatewaysKnownTo = (plan: Plan): ReadonlyMap<string, GatewayConfig> =>
  new Map([...plan.drafts.machine.config.gateways, ...configOf(plan).gateways]);

/** Gives nothing when the user goes back. */
async function askForId(plan: Plan, session: Session, held: Held): Promise<Result<string>> {
  for (;;) {
    const typed = await session.prompts.text('Its id at models.dev, such as cerebras (enter to go back)', {});
    if (isLeft(typed) || typed.right.trim() === '') return map(() => '')(typed);
    const choice = await readProvider(plan, session, typed.right);
    const problem = isLeft(choice) ? choice.left : clash(plan, held, choice.right);
    if (problem === undefined) return right(typed.right.trim());
    session.prompts.say(problem);
  }
}

/** What is stored by gateway name. */
interface Held {
  readonly keys: KeysByName;
  readonly grants: TrustGrants;
}

/** Keys are stored by name, so one name cannot stand for two hosts. */
function clash(plan: Plan, { keys, grants }: Held, { name, baseUrl, auth }: ProviderChoice): string | undefined {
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

async function askForUrl(
  { prompts }: Session,
  { value, url }: (typeof OWN_URLS)[number],
  keys: KeysByName,
  nameProblem: (choice: ProviderChoice) => string | undefined,
): Promise<Result<string>> {
  const check = (typed: string): string | undefined => {
    const read = gatewayUrl(typed);
    return isLeft(read) ? read.left : undefined;
  };
  const typed = await prompts.text(`Base URL of the ${value} gateway`, { initial: url, check });
  if (isLeft(typed)) return typed;
  const baseUrl = typed.right.trim();
  const name = await prompts.text('A short name for it', {
    // Enter must not send a key that was stored for some other gateway to this one.
    initial: keys.has(value) || nameProblem({ name: value, baseUrl }) ? undefined : value,
    check: (answer) => gatewayNameProblem(answer) ?? nameProblem({ name: answer, baseUrl }),
  });
  return map((answer: string) => `${answer}=${baseUrl}`)(name);
}

async function askForProviders(plan: Plan, session: Session, held: Held): Promise<Result<string[]>> {
  const { keys } = held;
  const { credentials, logins, prompts } = session;
  const { gateways } = configOf(plan);
  const presets = KNOWN_PROVIDERS.filter(({ name }) => !gateways.has(name)).map((known): Choice<string> => {
    const variable = usualKeyVariable(known, credentials);
    const inEnvironment = variable && `$${variable} is set`;
    const lent = logins.opencodeKey(catalogIdOf(known.name));
    const elsewhere = isRight(lent) && lent.right ? 'opencode has a key' : inEnvironment;
    return { value: known.name, label: known.title, detail: keys.has(known.name) ? 'key stored' : elsewhere };
  });
  for (const { name, title, auth } of SUBSCRIPTIONS.filter((each) => !gateways.has(each.name))) {
    const login = isLoginAuth(auth) ? loginOf({ name, auth }, logins) : undefined;
    presets.push({
      value: name,
      label: title,
      detail: login && isRight(login) ? `${login.right.source} is logged in` : undefined,
    });
  }
  const choices = [
    ...presets.filter(({ detail }) => detail),
    ...presets.filter(({ detail }) => !detail),
    ...OWN_URLS,
    FROM_CATALOG,
  ];
  const isFirst = gateways.size === 0 && !hasModels(plan);
  const answers: string[] = [];
  // One list that enter answers is quicker than boxes to tick, and most people have one provider.
  for (;;) {
    const have = [...gateways.keys(), ...answers.map((answer) => answer.replace(/=.*/s, ''))];
    const isNeeded = isFirst && answers.length === 0;
    const done = isNeeded
      ? []
      : [{ value: '', label: 'No', detail: have.length > 0 ? `go on with ${have.join(', ')}` : '' }];
    const open = choices.filter(({ value }) => !answers.includes(value));
    const picked = await prompts.pickOne(isNeeded ? 'Which provider do you use?' : 'Add another provider?', [
      ...done,
      ...open,
    ]);
    if (isLeft(picked)) return picked;
    if (picked.right === '') return right(answers);
    const own = OWN_URLS.find(({ value }) => value === picked.right);
    const nameProblem = (choice: ProviderChoice): string | undefined =>
      [...PRESET_NAMES, ...have].includes(choice.name) ? 'That name is taken.' : clash(plan, held, choice);
    const named = picked.right === FROM_CATALOG.value ? await askForId(plan, session, held) : picked;
    const answer = own ? await askForUrl(session, own, keys, nameProblem) : named;
    if (isLeft(answer)) return answer;
    if (answer.right !== '') answers.push(answer.right);
  }
}

async function wantedProviders(plan: Plan, session: Session, held: Held): Promise<Result<readonly string[]>> {
  if (session.request.providers) return right(session.request.providers);
  if (session.mayAsk) return askForProviders(plan, session, held);
  const { gateways } = configOf(plan);
  if (gateways.size > 0 || hasModels(plan)) return right([]);
  // A key that was given to sonata shows an intent, which one that happens to be in the environment does not.
  const { pipedKey, keyVariables = [] } = session.request;
  const keyed = [...held.keys.keys(), pipedKey?.gateway, ...keyVariables.map((pair) => pair.split('=')[0])];
  const presets = PRESET_NAMES.filter((name) => keyed.includes(name));
  const catalog = await session.catalog.models();
  const isListed = (name = ''): boolean => {
    const choice = parseProvider(name, new Map(), catalog);
    return isRight(choice) && choice.right.name === name && clash(plan, held, choice.right) === undefined;
  };
  const names = [...presets, ...keyed.filter(isListed)].filter((name) => name !== undefined);
  if (names.length > 0) return right(names);
  return fail(
    'bad-input',
    `Name a provider with --providers: name=url, its id at models.dev, or one of ${PRESET_NAMES.join(', ')}.`,
  );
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
  const [keys, grants] = [await session.credentials.keys(), await session.credentials.trust()];
  if (isLeft(keys)) return keys;
  if (isLeft(grants)) return grants;
  const held = { keys: keys.right, grants: grants.right };
  const wanted = await wantedProviders(plan, session, held);
  if (isLeft(wanted)) return wanted;
  return inOrder([...new Set(wanted.right)].map((text) => addProvider(text, held)))(plan, session);
};
