import { isLeft, right } from 'fp-ts/lib/Either.js';
import { hasCap } from '../../../domain/money/caps.js';
import type { Budget, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { priceFindings } from '../../doctor/price-findings.js';
import { configOf, draftOf, editConfig, withNotes, type Question, type Step } from '../plan.js';

const NOT_A_CAP = 'A cap is a number of dollars above 0, such as 5 or 2.50, or "none".';

/** Without a flag or an answer, `text` is undefined and the saved cap stays. */
function capIn(text: string | undefined, saved: number | undefined): Result<number | undefined> {
  if (text === undefined) return right(saved);
  if (/^\s*none\s*$/i.test(text)) return right(undefined);
  // Much of the world writes a thousand as 1.000.
  if (/^\s*\$?[1-9]\d{0,2}\.\d\d0\s*$/.test(text)) return fail('bad-input', NOT_A_CAP);
  const amount = Number(/^\s*\$?(\d{1,9}(\.\d*)?|\.\d+)\s*$/.exec(text)?.[1]);
  return amount > 0 ? right(amount) : fail('bad-input', NOT_A_CAP);
}

/** Room for a full day's work on the usual models, and for the largest single task, but not for a runaway. */
const PROPOSED: Budget = { dailyUsd: 25, taskUsd: 10 };

export const chooseBudget: Step = (plan, session) => {
  const { request } = session;
  const { budget, models, claude } = configOf(plan);
  // A machine config that only names the router's port and the judge is as good as new.
  const isNew =
    !hasCap(draftOf(plan)) && [...models.keys()].every((key) => plan.added.includes(key) || key === claude?.judge?.key);
  const initial = isNew ? PROPOSED : budget;
  const daily = capIn(request.dailyUsd, initial.dailyUsd);
  if (isLeft(daily)) return fail('bad-input', `--daily-usd: ${NOT_A_CAP}`);
  // Whoever declines the daily cap is not given the other unasked.
  const task = capIn(request.taskUsd, (daily.right === undefined ? budget : initial).taskUsd);
  if (isLeft(task)) return fail('bad-input', `--task-usd: ${NOT_A_CAP}`);
  if (daily.right === undefined && task.right === undefined) return editConfig(plan, session, [{ path: ['budget'] }]);
  return editConfig(plan, session, [
    { path: ['budget', 'daily_usd'], value: daily.right },
    { path: ['budget', 'task_usd'], value: task.right },
  ]);
};

export const askForCaps: Question = async ({ plan }, { prompts }) => {
  const ask = (question: string, cap: number | undefined) =>
    prompts.text(question, {
      initial: String(cap ?? 'none'),
      check: (text) => (isLeft(capIn(text, undefined)) ? NOT_A_CAP : undefined),
    });
  const { budget } = configOf(plan);
  const daily = await ask('Cap for a day, in US dollars, or none', budget.dailyUsd);
  if (isLeft(daily)) return daily;
  const task = await ask('Cap for one task, in US dollars, or none', budget.taskUsd);
  return isLeft(task) ? task : right({ dailyUsd: daily.right, taskUsd: task.right });
};

/** A cap that misses some of the work must not be promised in silence. */
export const noteUncappedWork: Step = async (plan, { catalog, credentials, store }) => {
  const grants = await credentials.trust();
  if (isLeft(grants)) return grants;
  const context = {
    source: draftOf(plan),
    machine: plan.drafts.machine,
    grants: grants.right,
    catalog: await catalog.models(),
    team: store.teamCaps?.(),
  };
  const failures = priceFindings(context).filter(({ ok }) => !ok);
  return right(withNotes(plan, ...failures.map(({ detail, fix = '' }) => `Note that ${detail}. ${fix}`)));
};
