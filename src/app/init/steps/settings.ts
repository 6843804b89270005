// What goes into Claude Code's settings: routing with its hooks, the allow-list and the status line.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Result, Scope, SettingsFeature } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { checkedConfig } from '../../catalog/checked-config.js';
import { BASE_URL } from '../../client/client-env.js';
import { layersWithSharedWindow, ownVariablesIn, routingConflict } from '../../client/client-layers.js';
import { setStatusLine } from '../../client/install-status-line.js';
import { routeOn, ROUTING_COST } from '../../client/route-on.js';
import { routeStatus } from '../../client/route-status.js';
import { ALLOW_LIST, ALLOW_RULES } from '../allow-list.js';
import { fieldEdits } from '../offers.js';
import {
  draftOf,
  editConfig,
  isShadowed,
  withChanges,
  withNotes,
  type Plan,
  type Session,
  type Step,
} from '../plan.js';

const fileAt = ({ paths }: Plan, { clientSettings }: Session, scope: Scope): string =>
  clientSettings.file(scope === 'project' ? paths.projectRoot : undefined);

/** The scope, of those that reach the plan's own, that already has `feature`. */
async function installedAt(plan: Plan, session: Session, feature: SettingsFeature): Promise<Scope | undefined> {
  for (const scope of [plan.scope, 'machine'] as const) {
    const contents = await session.setupFiles.settings(fileAt(plan, session, scope));
    if (!isLeft(contents) && contents.right.features.includes(feature)) return scope;
  }
  return undefined;
}

const orSkip = (message: string, flag: string): Result<never> =>
  fail('conflict', `${message}\nNothing was changed. To go on without this, add ${flag} skip.`);

export const setRouter: Step = (plan, session) => {
  const { port, passthroughUrl } = session.request;
  const edits = [
    ...fieldEdits(['native'], { passthrough_url: passthroughUrl }),
    ...fieldEdits(['native', 'ports'], { router: port }),
  ];
  return editConfig(plan, session, edits, plan.drafts.machine);
};

/** Claude Code may already use another base URL, which the router then has to pass its traffic on to. */
const clearTheWay: Step = async (plan, session) => {
  const layers = await session.clientSettings.layers(plan.paths.projectRoot);
  if (isLeft(layers)) return layers;
  const { config, path } = plan.drafts.machine;
  const conflict = routingConflict(layers.right, config.router, path);
  if (!conflict) return right(plan);
  const url = ownVariablesIn(layers.right)[BASE_URL] ?? '';
  const passing = editConfig(plan, session, fieldEdits(['native'], { passthrough_url: url }), plan.drafts.machine);
  if (isLeft(passing) || routingConflict(layers.right, passing.right.drafts.machine.config.router, path))
    return orSkip(conflict, '--routing');
  if (!session.mayAsk) return orSkip(`${conflict}\n\nOr have init write that, with --passthrough-url.`, '--routing');
  const isAgreed = await session.prompts.confirm(
    `Claude Code already sends its requests to ${url}.\nHave the router pass Claude's own traffic on to it?`,
    true,
  );
  if (isLeft(isAgreed)) return isAgreed;
  return isAgreed.right ? passing : right({ ...plan, routing: undefined });
};

export const chooseRouting: Step = async (plan, session) => {
  const { request, mayAsk } = session;
  const installed = await installedAt(plan, session, 'routing');
  const routing = request.routing ?? installed ?? plan.scope;
  if (routing === 'skip') return right(plan);
  // The screen states the cost in its own row.
  const isCostKnown = mayAsk || installed === routing || installed === 'machine';
  return clearTheWay(withNotes({ ...plan, routing }, ...(isCostKnown ? [] : [ROUTING_COST])), session);
};

export const planRouting: Step = async (plan, session) => {
  const { routing, drafts } = plan;
  if (!routing) return right(plan);
  const { directory } = session.request;
  const path = fileAt(plan, session, routing);
  const exclude = await session.setupFiles.checkSettings(path, 'routing');
  if (isLeft(exclude)) return orSkip(exclude.left.message, '--routing');
  if (routing === 'project' && isShadowed(plan)) {
    const own = await checkedConfig(session, directory);
    if (isLeft(own)) return orSkip(own.left.message, '--routing');
  }
  const status = await routeStatus(session, directory, routing);
  if (isLeft(status)) return status;
  const { source, faults: problems } = status.right;
  const isEdited = [drafts.machine, draftOf(plan)].some(({ before = '', after }) => before !== after);
  if (source === path && problems.length === 0 && !isEdited && !(await hasSharedWindow(plan, session, path)))
    return right(plan);

  // The cost was said when routing was chosen.
  const make = () => routeOn(session, directory, routing, () => undefined);
  const what = "keep the router's token out of git";
  return right(
    withChanges(
      plan,
      { action: 'update', path, what: 'routing and hooks', make },
      ...(exclude.right ? [{ action: 'update', path: exclude.right, what } as const] : []),
    ),
  );
};

async function hasSharedWindow(plan: Plan, { clientSettings }: Session, path: string): Promise<boolean> {
  const layers = await clientSettings.layers(plan.paths.projectRoot);
  const files = [path, clientSettings.file(plan.paths.projectRoot)];
  return !isLeft(layers) && layersWithSharedWindow(layers.right).some(({ source }) => files.includes(source));
}

export const planAllowList: Step = async (plan, session) => {
  const { clientSettings, setupFiles, request } = session;
  const scope = request.allowList ?? (await installedAt(plan, session, 'allow-list')) ?? plan.scope;
  if (scope === 'skip') return right(plan);
  const path = fileAt(plan, session, scope);
  const checked = await setupFiles.checkSettings(path, 'allow-list');
  const contents = isLeft(checked) ? checked : await setupFiles.settings(path);
  if (isLeft(contents)) return orSkip(contents.left.message, '--scope');
  if (ALLOW_RULES.every((rule) => contents.right.allowed.includes(rule))) return right(plan);
  const make = () => clientSettings.put(path, 'allow-list', ALLOW_LIST);
  return right(withChanges(plan, { action: 'update', path, what: 'allow-list', make }));
};

export const planStatusLine: Step = async (plan, session) => {
  const { directory, statusLine } = session.request;
  const { scope, paths } = plan;
  if (!statusLine || (await installedAt(plan, session, 'status-line'))) return right(plan);
  const layers = await session.clientSettings.layers(scope === 'project' ? paths.projectRoot : undefined);
  if (isLeft(layers)) return layers;
  const own = layers.right.find(({ hasOwnStatusLine }) => hasOwnStatusLine);
  if (own) return right(withNotes(plan, `Your own status line in ${own.source} stays.`));
  const path = fileAt(plan, session, scope);
  const checked = await session.setupFiles.checkSettings(path, 'status-line');
  if (isLeft(checked)) return checked;
  const make = () => setStatusLine(session, { directory, scope, isOn: true });
  return right(withChanges(plan, { action: 'update', path, what: 'status line', make }));
};
