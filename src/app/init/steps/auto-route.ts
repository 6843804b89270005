import { isLeft, right } from 'fp-ts/lib/Either.js';
import { OPENROUTER_ORIGIN, TYPESAFE_ORIGIN } from '../../../domain/classifier/decision-model.js';
import { AUTO_ROUTE_NAME, classifierHost, keyNameFor } from '../../../domain/classifier/host.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import { surroundingsOf } from '../../../domain/config/surroundings.js';
import { isCollapsed } from '../../../domain/config/tiers.js';
import { parseOrigin } from '../../../domain/config/trust.js';
import { originOf } from '../../../domain/known/origins.js';
import type { AutoRoute, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { addKey } from '../../auth/manage-keys.js';
import { changeTrust } from '../../auth/manage-trust.js';
import { parseKey } from '../../auth/parse-key.js';
import {
  configOf,
  draftOf,
  editConfig,
  withChanges,
  withNotes,
  type Plan,
  type Question,
  type Session,
  type Step,
} from '../plan.js';

const OFF = 'off';
const TYPED = 'typed';
const HOSTS = new Map([
  ['typesafe', TYPESAFE_ORIGIN],
  ['openrouter', `${OPENROUTER_ORIGIN}/api`],
]);

/** A bare word that names no known host is a slip, not a server. */
function urlOf(text: string): string | undefined {
  if (HOSTS.has(text) || !/[.:]/.test(text)) return HOSTS.get(text);
  const origin = parseOrigin(text);
  if (isLeft(origin)) return undefined;
  return text.includes('://') || text.includes('/') ? text : origin.right;
}

/** One key serves all other hosts, so moving to a new one must not hand it the old one's. */
async function strayKey(plan: Plan, { credentials }: Session, url: string): Promise<string | undefined> {
  const [keys, grants] = [await credentials.keys(), await credentials.trust()];
  if (isLeft(keys) || isLeft(grants) || keyNameFor(url) !== AUTO_ROUTE_NAME || !keys.right.has(AUTO_ROUTE_NAME))
    return undefined;
  const saved = [plan.drafts.machine.config, configOf(plan)].flatMap(({ autoRoute }) => autoRoute?.baseUrl ?? []);
  const homes = [
    ...saved.filter((other) => keyNameFor(other) === AUTO_ROUTE_NAME).map(originOf),
    ...(grants.right.origins.get(AUTO_ROUTE_NAME) ?? []),
  ];
  if (homes.length === 0 || homes.includes(originOf(url))) return undefined;
  const trust = `sonata auth trust ${AUTO_ROUTE_NAME} ${shellWord(originOf(url))}`;
  return `The ${AUTO_ROUTE_NAME} key belongs to ${homes.join(', ')}. To send it to the new host, run \`${trust}\`; else \`sonata auth remove ${AUTO_ROUTE_NAME}\`.`;
}

export const askForAutoRoute: Question = async ({ plan }, { prompts }) => {
  const { autoRoute, tiers } = configOf(plan);
  if (!autoRoute && Object.values(tiers).every(isCollapsed))
    return fail('conflict', 'Auto-routing picks among tiers, and these are all the same. Add a model first.');
  const current = autoRoute && ([...HOSTS].find(([, url]) => url === autoRoute.baseUrl)?.[0] ?? TYPED);
  const picked = await prompts.pickOne<string>(
    "Let Jev, a decision model, pick each task's tier from its brief?",
    [
      { value: OFF, label: 'No', detail: 'Claude picks the tier' },
      { value: 'openrouter', label: 'Through OpenRouter', detail: 'with your OpenRouter key' },
      { value: 'typesafe', label: 'At TypeSafe', detail: 'needs a TypeSafe key' },
      { value: TYPED, label: 'At another URL', detail: 'such as a local server' },
    ],
    current,
  );
  const answer =
    isLeft(picked) || picked.right !== TYPED
      ? picked
      : await prompts.text("The server's URL", {
          initial: current === TYPED ? autoRoute?.baseUrl : undefined,
          check: (text) => (urlOf(text) ? undefined : 'Write it as localhost:8000 or https://jev.example.'),
        });
  return isLeft(answer) ? answer : right({ autoRoute: answer.right });
};

/** Plans the trust that a typed URL needs, and asks for the key that a known host needs. */
async function makeReachable(plan: Plan, session: Session, settings: AutoRoute): Promise<Result<Plan>> {
  const around = await surroundingsOf(session, draftOf(plan));
  const host = isLeft(around) ? undefined : classifierHost(settings, around.right);
  if (!host || !isLeft(host)) return right(plan);
  const gateway = keyNameFor(settings.baseUrl);
  if (host.left.kind === 'untrusted') {
    const origin = originOf(settings.baseUrl);
    const make = (): Promise<Result<unknown>> =>
      changeTrust(session, { isTrusted: true, gateway: AUTO_ROUTE_NAME, host: origin });
    return right(
      withChanges(plan, { action: 'update', path: plan.paths.trust, what: `trust ${origin} with tasks`, make }),
    );
  }
  // This run may be about to store that very key.
  if (plan.providers.some(({ baseUrl }) => originOf(baseUrl) === originOf(settings.baseUrl))) return right(plan);

  const typed = session.mayAsk ? await session.prompts.secret(`API key for ${gateway} (enter for none)`) : right('');
  if (isLeft(typed)) return typed;
  if (isLeft(parseKey(typed.right)))
    return right(withNotes(plan, `Auto agents use the default tier until Jev has a key. Run: ${host.left.fix}`));
  const make = (): Promise<Result<unknown>> =>
    addKey(session, { gateway, typed: typed.right, append: false, directory: session.request.directory });
  return right(
    withChanges(plan, { action: 'update', path: plan.paths.keys, what: `store the key of ${gateway}`, make }),
  );
}

export const chooseAutoRoute: Step = async (plan, session) => {
  const { autoRoute } = session.request;
  if (autoRoute === undefined) return right(plan);
  if (autoRoute === OFF) return editConfig(plan, session, [{ path: ['auto_route'] }]);
  const url = urlOf(autoRoute);
  if (url === undefined) return fail('bad-input', '--auto-route takes typesafe, openrouter, a URL, or off.');
  const refusal = await strayKey(plan, session, url);
  if (refusal) return fail('conflict', refusal);

  const edited = editConfig(plan, session, [
    { path: ['auto_route', 'classifier'], value: 'jev' },
    { path: ['auto_route', 'base_url'], value: url },
  ]);
  const settings = isLeft(edited) ? undefined : configOf(edited.right).autoRoute;
  return isLeft(edited) || !settings ? edited : makeReachable(edited.right, session, settings);
};
