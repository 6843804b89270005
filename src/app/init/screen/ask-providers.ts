import { isLeft, isRight, map, right } from 'fp-ts/lib/Either.js';
import { isLoginAuth, loginOf } from '../../../domain/config/logins.js';
import { catalogIdOf, KNOWN_PROVIDERS } from '../../../domain/known/providers.js';
import { SUBSCRIPTIONS } from '../../../domain/known/subscriptions.js';
import type { Choice, GatewayConfig, KeysByName, Result } from '../../../ports/index.js';
import { configOf, type InitRequest, type Plan, type Proposal, type Question, type Session } from '../plan.js';
import {
  gatewayNameProblem,
  gatewayUrl,
  isOwnVendor,
  PRESET_NAMES,
  usualKeyVariable,
  type ProviderChoice,
} from '../provider-choice.js';
import { askForHarnessModels, installedHarnesses } from '../steps/harnesses.js';
import { clash, heldBy, readProvider, type Held } from '../steps/providers.js';
import { settledModels } from './ask-models.js';

const OWN_URLS = [
  { value: 'custom', label: 'Another URL', detail: 'any OpenAI-compatible gateway', url: undefined },
  { value: 'local', label: 'A local server', detail: 'Ollama, LM Studio, vLLM', url: 'http://localhost:11434/v1' },
];

const FROM_CATALOG = { value: 'models.dev', label: 'Another provider', detail: 'by its id at models.dev' };

const FROM_HARNESS = { value: 'harness', label: 'Another coding CLI', detail: 'its models, for `sonata dispatch`' };

const nameIn = (text: string): string => text.trim().replace(/=.*/s, '');

async function askForId(plan: Plan, session: Session, held: Held, why = ''): Promise<Result<string>> {
  const typed = await session.prompts.text(`${why}Its id at models.dev, such as cerebras`, {
    check: (text) => (text ? undefined : 'Type an id.'),
  });
  if (isLeft(typed)) return typed;
  const choice = await readProvider(plan, session, typed.right);
  const problem = isLeft(choice) ? choice.left : clash(plan, held, choice.right);
  return problem === undefined ? typed : askForId(plan, session, held, `${problem}\n`);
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

/** Those with a key or a login at hand come first. */
function presetChoices({ credentials, logins }: Session, keys: KeysByName): Choice<string>[] {
  const byKey = KNOWN_PROVIDERS.map((known) => {
    const variable = usualKeyVariable(known, credentials);
    const lent = logins.opencodeKey(catalogIdOf(known.name));
    const elsewhere = variable ? `$${variable} is set` : isRight(lent) && lent.right && 'opencode has a key';
    return {
      value: known.name,
      label: known.title,
      detail: keys.has(known.name) ? 'key stored' : elsewhere || undefined,
    };
  });
  const byLogin = SUBSCRIPTIONS.map(({ name, title, auth }) => {
    const login = isLoginAuth(auth) ? loginOf({ name, auth }, logins) : undefined;
    return {
      value: name,
      label: title,
      detail: login && isRight(login) ? `${login.right.source} is logged in` : undefined,
    };
  });
  const isReady = ({ value, detail }: Choice<string>): number => Number(detail !== undefined && !isOwnVendor(value));
  return [...byKey, ...byLogin].toSorted((a, b) => isReady(b) - isReady(a));
}

/** What the request says of gateways that are no longer wanted goes with them. */
function withProviders({ start }: Proposal, request: InitRequest, providers: readonly string[]): Partial<InitRequest> {
  const names = [
    ...configOf(start).gateways.keys(),
    ...providers.map((text) => nameIn(text).toLowerCase()),
    ...providers.map(nameIn),
  ];
  const stays = (text: string): boolean => names.includes(nameIn(text));
  return {
    providers,
    keyVariables: request.keyVariables?.filter(stays),
    credentialSources: request.credentialSources?.filter(stays),
    typesKeyOf: request.typesKeyOf?.filter(stays),
    pipedKey: request.pipedKey && stays(request.pipedKey.gateway) ? request.pipedKey : undefined,
  };
}

/** Asks for one provider, to stand beside those that are `kept`. */
export const askForProvider =
  (kept: readonly string[] = []): Question =>
  async (proposal, session) => {
    const plan = kept.length > 0 ? proposal.plan : proposal.start;
    const held = await heldBy(session);
    if (isLeft(held)) return held;
    const { gateways } = configOf(plan);
    const hasHarness = (await installedHarnesses(session)).length > 0;
    const picked = await session.prompts.pickOne('Which provider do you use?', [
      ...presetChoices(session, held.right.keys).filter(({ value }) => !gateways.has(value)),
      ...(hasHarness ? [FROM_HARNESS] : []),
      ...OWN_URLS,
      FROM_CATALOG,
    ]);
    if (isLeft(picked)) return picked;
    if (picked.right === FROM_HARNESS.value) {
      const without = withProviders(proposal, session.request, kept);
      return map((change: Partial<InitRequest>) => ({ ...without, ...change }))(
        await askForHarnessModels(proposal, session),
      );
    }
    const own = OWN_URLS.find(({ value }) => value === picked.right);
    const nameProblem = (choice: ProviderChoice): string | undefined =>
      PRESET_NAMES.includes(choice.name) || gateways.has(choice.name)
        ? 'That name is taken.'
        : clash(plan, held.right, choice);
    const named = picked.right === FROM_CATALOG.value ? await askForId(plan, session, held.right) : picked;
    const answer = own ? await askForUrl(session, own, held.right.keys, nameProblem) : named;
    return map((text: string) => withProviders(proposal, session.request, [...kept, text]))(answer);
  };

/** `forgetKey` lets go of a key that was typed for a gateway earlier. */
export const askAboutProviders =
  (forgetKey: (gateway: GatewayConfig) => void): Question =>
  async (proposal, session) => {
    const { request, prompts } = session;
    const named = request.providers ?? proposal.plan.providers.map(({ name }) => name);
    const { gateways } = configOf(proposal.plan);
    const actions = new Map<string, Question>([['Add a provider', askForProvider(named)]]);
    if (named.length > 0) actions.set(`Use another in place of ${named.map(nameIn).join(', ')}`, askForProvider());
    for (const text of gateways.size > 1 ? named : []) {
      const others = named.filter((other) => other !== text);
      actions.set(`Leave out ${nameIn(text)}`, () => Promise.resolve(right(withProviders(proposal, request, others))));
    }
    for (const gateway of gateways.values()) {
      if (gateway.auth !== 'api-key' || gateway.apiKeyCommand || gateway.credentialSource === 'opencode') continue;
      actions.set(`Type a key for ${gateway.name}`, () => {
        forgetKey(gateway);
        return Promise.resolve(right({ typesKeyOf: [...(request.typesKeyOf ?? []), gateway.name] }));
      });
    }
    const picked = await prompts.pickOne(
      'Providers',
      [...actions.keys()].map((label) => ({ value: label, label })),
    );
    if (isLeft(picked)) return picked;
    const change: Result<Partial<InitRequest>> = (await actions.get(picked.right)?.(proposal, session)) ?? right({});
    if (isLeft(change)) return change;
    const { providers = named } = change.right;
    const gone = named.filter((text) => !providers.includes(text)).map(nameIn);
    return right({ ...settledModels(proposal.plan, request, gone), ...change.right });
  };
