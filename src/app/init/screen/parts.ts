// The parts of the screen, each with the question that opening it asks.
import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import { groupBy } from '../../../domain/money/tally.js';
import type { Scope } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { ROUTING_COST } from '../../client/route-on.js';
import type { InitRequest, Placement, Question } from '../plan.js';
import { askForAutoRoute } from '../steps/auto-route.js';
import { askForCaps } from '../steps/budget.js';
import { askForHarnessModels } from '../steps/harnesses.js';
import { askForTakeovers } from '../steps/takeovers.js';
import { askForModels } from './ask-models.js';
import { askForRoles, askForTiers } from './ask-tiers.js';

/** A path as the user is to read it. */
export type ShortPath = (path: string) => string;

const askForScope: Question = async ({ plan }, { prompts }) => {
  if (plan.paths.isHome) return fail('conflict', 'This folder is no project, so the agents are for every project.');
  const choices = [
    { value: 'project', label: 'This project', detail: 'sonata.toml and .claude/' },
    { value: 'machine', label: 'Every project', detail: '~/.config/sonata and ~/.claude' },
  ] as const;
  const picked = await prompts.pickOne<Scope>('Where should the agents be offered?', choices, plan.scope);
  // What is to be dropped belongs to one config.
  return map((scope: Scope) => (scope === plan.scope ? {} : { scope, drop: undefined }))(picked);
};

const askForRouting: Question = async ({ plan }, { prompts }) => {
  const choices = [
    ...(plan.paths.isHome ? [] : ([{ value: 'project', label: 'In this project' }] as const)),
    { value: 'machine', label: 'In every project' },
    { value: 'skip', label: 'Leave it as it is', detail: 'use `sonata code`' },
  ] as const;
  const question = `${ROUTING_COST}\nRoute Claude Code through sonata?`;
  return map((routing: Placement) => ({ routing }))(
    await prompts.pickOne<Placement>(question, choices, plan.routing ?? 'skip'),
  );
};

const askAboutFiles =
  (shortPath: ShortPath): Question =>
  async ({ plan }, { prompts, request }) => {
    const folderOf = (path: string): string => path.replace(/(?<=\/agents\/)[^/]*$/, '');
    const lines = [...groupBy(plan.changes, ({ action, path }) => `${action} ${shortPath(folderOf(path))}`)].map(
      ([line, changes]) => {
        const what = line.endsWith('/')
          ? `${changes.length} of sonata's agents`
          : changes.flatMap((change) => change.what ?? []).join('; ');
        return `${line}${what && ` (${what})`}\n`;
      },
    );
    const options = [
      {
        value: 'guidance',
        label: 'CLAUDE.md',
        detail: 'tell Claude when to delegate',
        isOn: request.guidance !== 'skip',
      },
      {
        value: 'allow',
        label: 'Allow-list',
        detail: "let Claude run sonata's reports and dispatch",
        isOn: request.allowList !== 'skip',
      },
      {
        value: 'status',
        label: 'Status line',
        detail: "sonata's, unless you have one",
        isOn: request.statusLine === true,
      },
      {
        value: 'prune',
        label: 'Old agents',
        detail: 'delete those that no tier calls for',
        isOn: request.prune !== false,
      },
    ];
    const ticked = options.filter(({ isOn }) => isOn).map(({ value }) => value);
    const picked = await prompts.pickMany(`${lines.join('')}Which of these should init see to?`, options, ticked);
    if (isLeft(picked)) return picked;
    const placed = (value: string, given?: Placement): Placement | undefined => {
      if (!picked.right.includes(value)) return 'skip';
      return given === 'skip' ? undefined : given;
    };
    return right({
      guidance: placed('guidance', request.guidance),
      allowList: placed('allow', request.allowList),
      statusLine: picked.right.includes('status'),
      prune: picked.right.includes('prune') && (request.prune === true || undefined),
    });
  };

/** A provider that was proposed for its key stays, though with a harness's models init would look for none. */
const askForHarnesses: Question = async (proposal, session) => {
  const providers = session.request.providers ?? proposal.plan.providers.map(({ name }) => name);
  return map((change: Partial<InitRequest>) => ({ ...change, providers }))(
    await askForHarnessModels(proposal, session),
  );
};

const showNotes: Question = async ({ plan }, { prompts }) => {
  const question = `${plan.notes.map((note) => `- ${note}\n`).join('')}Notes`;
  return map(() => ({}))(await prompts.pickOne(question, [{ value: 'back', label: 'Back' }]));
};

const QUESTIONS = {
  models: askForModels,
  tiers: askForTiers,
  roles: askForRoles,
  caps: askForCaps,
  routing: askForRouting,
  scope: askForScope,
  harnesses: askForHarnesses,
  'auto-routing': askForAutoRoute,
  takeovers: askForTakeovers,
  notes: showNotes,
};

export type Part = keyof typeof QUESTIONS | 'providers' | 'files';

export const questionOf = (part: Exclude<Part, 'providers'>, shortPath: ShortPath): Question =>
  part === 'files' ? askAboutFiles(shortPath) : QUESTIONS[part];
