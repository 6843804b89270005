// What trials say of each candidate, and how sure that is.
import type { Cost, Outcome } from '../../ports/index.js';
import { formatCandidate } from '../config/effort.js';
import { sumOf } from '../money/tally.js';

/** For 95%. */
const Z = 1.959964;
const SIGNIFICANCE = 0.05;

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** The 95% Wilson score interval of a share, which stays sound for few tasks and at none or all. */
export function wilsonInterval(passed: number, tasks: number): Interval {
  if (tasks === 0) return { low: 0, high: 1 };
  const middle = (passed + Z ** 2 / 2) / (tasks + Z ** 2);
  const reach = (Z * Math.sqrt((passed * (tasks - passed)) / tasks + Z ** 2 / 4)) / (tasks + Z ** 2);
  return { low: passed === 0 ? 0 : middle - reach, high: passed === tasks ? 1 : middle + reach };
}

export interface TrialScore extends Pick<Outcome, 'model' | 'gateway' | 'modelId' | 'effort'> {
  /** As a tier lists it: `key` or `key@effort`. */
  readonly key: string;
  readonly tasks: number;
  readonly solved: number;
  readonly interval: Interval;
  /** Of all its tasks, solved or not. */
  readonly cost: Cost;
  /** Its harness did not say what a task cost, so `cost` is too low. */
  readonly isCostUnknown?: boolean;
  /** `cost` over `solved`. Absent when it solved none, or that is unknown. */
  readonly costPerSolved?: Cost;
  readonly meanDurationMs?: number;
  /** Whether it solved each task, by the task's digest. */
  readonly results: ReadonlyMap<string, boolean>;
  readonly costs: ReadonlyMap<string, Cost>;
  readonly lastTriedAt: number;
}

function costOver(outcomes: readonly Outcome[], count: number): Cost {
  const share = (part: keyof Cost): number => Math.ceil(sumOf(outcomes, ({ cost }) => cost[part]) / count);
  return { priced: share('priced'), covered: share('covered'), unpricedTokens: share('unpricedTokens') };
}

/** The cost of all the tasks, over those that passed. Undefined when none did, or a task's cost is unknown. */
export function costPerPassed(outcomes: readonly Outcome[]): Cost | undefined {
  const passed = outcomes.filter(({ hasPassed }) => hasPassed).length;
  return passed > 0 && !outcomes.some(({ isCostUnknown }) => isCostUnknown) ? costOver(outcomes, passed) : undefined;
}

function scoreOf(key: string, { model, gateway, modelId, effort, at }: Outcome, all: readonly Outcome[]): TrialScore {
  const same = all.filter((each) => each.gateway === gateway && each.modelId === modelId);
  const byTask = new Map(same.map((outcome) => [outcome.trial?.task ?? outcome.id, outcome]));
  const outcomes = [...byTask.values()];
  const solved = outcomes.filter(({ hasPassed }) => hasPassed).length;
  const isCostUnknown = outcomes.some((outcome) => outcome.isCostUnknown);
  const durations = outcomes.flatMap(({ durationMs }) => durationMs ?? []);
  return {
    ...{ key, model, gateway, modelId, effort, solved },
    tasks: outcomes.length,
    interval: wilsonInterval(solved, outcomes.length),
    cost: costOver(outcomes, 1),
    ...(isCostUnknown && { isCostUnknown }),
    costPerSolved: costPerPassed(outcomes),
    meanDurationMs: durations.length > 0 ? Math.round(sumOf(durations, Number) / durations.length) : undefined,
    results: new Map([...byTask].map(([task, { hasPassed }]) => [task, hasPassed])),
    costs: new Map([...byTask].map(([task, { cost }]) => [task, cost])),
    lastTriedAt: at,
  };
}

const shareOf = ({ solved, tasks }: TrialScore): number => solved / tasks;
const isUnpriced = ({ cost, isCostUnknown = false }: TrialScore): number =>
  Number(isCostUnknown || cost.unpricedTokens > 0);
const pricedPerTask = ({ cost, tasks }: TrialScore): number => cost.priced / tasks;

/**
 * A score for each candidate in one repository's outcomes, which come oldest first. The highest share solved leads,
 * and then the cheapest. A task counts once, as it was last tried, and a key only for the model that it last named.
 */
export function trialScores(outcomes: readonly Outcome[]): TrialScore[] {
  const byKey = new Map<string, Outcome[]>();
  for (const outcome of outcomes.filter(({ source }) => source === 'trial')) {
    const key = formatCandidate({ key: outcome.model, effort: outcome.effort });
    byKey.set(key, [...(byKey.get(key) ?? []), outcome]);
  }
  return [...byKey]
    .flatMap(([key, all]) => all.slice(-1).map((last) => scoreOf(key, last, all)))
    .sort((a, b) => shareOf(b) - shareOf(a) || isUnpriced(a) - isUnpriced(b) || pricedPerTask(a) - pricedPerTask(b));
}

export interface Comparison {
  readonly first: string;
  readonly second: string;
  /** How many both have tried. */
  readonly tasks: number;
  readonly onlyFirst: number;
  readonly onlySecond: number;
  /** The chance of a split this uneven between two that are equally good. */
  readonly p: number;
  /** The sample tells them apart. */
  readonly isClear: boolean;
}

/** McNemar's exact test: only the tasks that one solved and the other did not say which is better. */
export function compareScores(first: TrialScore, second: TrialScore): Comparison {
  const shared = [...first.results].filter(([task]) => second.results.has(task));
  const differing = shared.filter(([task, isSolved]) => isSolved !== second.results.get(task));
  const onlyFirst = differing.filter(([, isSolved]) => isSolved).length;
  const onlySecond = differing.length - onlyFirst;
  let [tail, logChance] = [0, -differing.length * Math.LN2];
  for (let wins = 0; wins <= Math.min(onlyFirst, onlySecond); wins++) {
    tail += Math.exp(logChance);
    logChance += Math.log((differing.length - wins) / (wins + 1));
  }
  const p = Math.min(1, 2 * tail);
  const names = { first: first.key, second: second.key };
  return { ...names, tasks: shared.length, onlyFirst, onlySecond, p, isClear: p < SIGNIFICANCE };
}
