import { isLeft, right } from 'fp-ts/lib/Either.js';
import { priceFindings } from '../../domain/doctor/price-findings.js';
import { fail } from '../../domain/problem.js';
import type { Result } from '../../ports/index.js';
import { configOf, draftOf, editConfig, withNotes, type Step } from './plan.js';

const FAULT = 'A cap is a number of dollars above 0, such as 5 or 2.50, or "none".';

/** Without a flag or an answer, `text` is undefined and the saved cap stays. */
function capIn(text: string | undefined, saved: number | undefined): Result<number | undefined> {
  if (text === undefined) return right(saved);
  if (/^\s*none\s*$/i.test(text)) return right(undefined);
  const amount = Number(/^\s*\$?(\d{1,9}(\.\d*)?|\.\d+)\s*$/.exec(text)?.[1]);
  return amount > 0 ? right(amount) : fail('bad-input', FAULT);
}

export const chooseBudget: Step = async (plan, session) => {
  const { request, mayAsk, prompts } = session;
  const saved = configOf(plan).budget;
  const answer =
    request.dailyUsd === undefined && mayAsk
      ? await prompts.text('Daily spend cap in US dollars', {
          initial: String(saved.dailyUsd ?? 'none'),
          check: (text) => (isLeft(capIn(text, undefined)) ? FAULT : undefined),
        })
      : right(request.dailyUsd);
  if (isLeft(answer)) return answer;
  const [daily, task] = [capIn(answer.right, saved.dailyUsd), capIn(request.taskUsd, saved.taskUsd)];
  if (isLeft(daily) || isLeft(task)) return fail('bad-input', `--${isLeft(daily) ? 'daily' : 'task'}-usd: ${FAULT}`);
  if (daily.right === undefined && task.right === undefined) return editConfig(plan, session, [{ path: ['budget'] }]);
  return editConfig(plan, session, [
    { path: ['budget', 'daily_usd'], value: daily.right },
    { path: ['budget', 'task_usd'], value: task.right },
  ]);
};

/** A cap that misses some of the work must not be promised in silence. */
export const noteUncappedWork: Step = async (plan, { catalog, credentials }) => {
  const grants = await credentials.trust();
  if (isLeft(grants)) return grants;
  const context = {
    source: draftOf(plan),
    machine: plan.drafts.machine,
    grants: grants.right,
    catalog: await catalog.models(),
  };
  const failures = priceFindings(context).filter(({ ok }) => !ok);
  return right(withNotes(plan, ...failures.map(({ detail, fix = '' }) => `Note that ${detail}. ${fix}`)));
};
