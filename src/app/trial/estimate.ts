// What a trial is likely to cost, as the user sees it before agreeing.
import { addedCost, NO_COST } from '../../domain/money/amounts.js';
import { NO_USAGE } from '../../domain/money/pricing.js';
import { sumOf } from '../../domain/money/tally.js';
import { USUAL_MIX } from '../../domain/ranking/token-mix.js';
import type { Cost, WholeTask } from '../../ports/index.js';
import type { Runner } from '../dispatch/runner.js';
import { count } from '../wording/words.js';
import type { Entrant } from './entrant.js';
import { runnerOf, type Pair, type Trial } from './pair.js';
import { spendOf, spendWords } from './spend.js';

/** A million tokens in all, in calls too short for a long prompt's dearer rates. */
const [CALLS, CALL_TOKENS] = [20, 50_000];

const times = ({ priced, covered, unpricedTokens }: Cost, factor: number): Cost => ({
  priced: priced * factor,
  covered: covered * factor,
  unpricedTokens: unpricedTokens * factor,
});

interface Guess {
  readonly perTask: Cost;
  readonly basis: string;
}

function fromLedger(all: readonly WholeTask[], { gateway, modelId, candidate }: Entrant): Guess | undefined {
  const { effort = 'default' } = candidate;
  const own = all.filter((task) => task.gateway === gateway && task.modelId === modelId && task.effort === effort);
  if (own.length === 0) return undefined;
  const total = { ...NO_COST, priced: sumOf(own, (task) => task.priced), covered: sumOf(own, (task) => task.covered) };
  return {
    perTask: times(total, 1 / own.length),
    basis: `the mean of its ${count(own.length, 'task')} in your ledger`,
  };
}

async function fromPrices({ ports }: Trial, runner: Runner): Promise<Guess> {
  const bill = runner.billAt(ports.clock.now());
  const read = await ports.store.balances(bill.allowanceAccounts);
  const tokens = (kind: keyof typeof USUAL_MIX): number => Math.round(USUAL_MIX[kind] * CALL_TOKENS);
  const usage = { ...NO_USAGE, input: tokens('input'), cacheRead: tokens('cacheRead'), output: tokens('output') };
  const balances = read._tag === 'Right' ? read.right : () => ({ spent: 0, reserved: 0 });
  const { cost } = bill.settle({ outcome: 'answered', usage, isEstimated: true }, balances).end;
  const basis = cost.unpricedTokens > 0 ? 'no price is known, so no cap holds it' : 'its prices, at 1M tokens a task';
  return { perTask: times(cost, CALLS), basis };
}

/** For the pairs that have yet to be paid for. */
export async function estimateOf(trial: Trial, pairs: readonly Pair[]): Promise<string> {
  const ledger = await trial.ports.store.wholeTasks({});
  const known = ledger._tag === 'Right' ? ledger.right.filter(({ role }) => role === trial.order.role) : [];
  const lines: string[] = [];
  let [total, isUnknown] = [NO_COST, false];
  for (const entrant of new Set(pairs.map((pair) => pair.entrant))) {
    const runner = await runnerOf(trial, entrant);
    if (runner._tag === 'Left') {
      lines.push(`  ${entrant.key} cannot start now: ${runner.left}`);
      continue;
    }
    const tasks = pairs.filter((pair) => pair.entrant === entrant).length;
    const who = `${entrant.key} via ${runner.right.route.name}: ${count(tasks, 'task')}`;
    if (runner.right.harness.usage === 'unobserved') {
      isUnknown = true;
      lines.push(`  ${who}, cost unknown (its harness does not say what it spends)`);
      continue;
    }
    const { perTask, basis } = fromLedger(known, entrant) ?? (await fromPrices(trial, runner.right));
    total = addedCost(total, times(perTask, tasks));
    lines.push(`  ${who}, about ${spendWords(spendOf(times(perTask, tasks)))} (${basis})`);
  }
  const may =
    trial.order.access === 'full'
      ? 'run any command, unasked'
      : 'edit their copies, and run commands only inside a sandbox';
  return [
    `Estimate: ${isUnknown ? '' : 'about '}${spendWords(spendOf(total), isUnknown)} for ${count(pairs.length, 'run')}. A hard task may cost several times its share.`,
    ...lines,
    `The candidates may ${may}. The check then runs code that they wrote, as you and outside any sandbox.`,
  ].join('\n');
}
