// Which edits to caps and prices take effect. One made while agents are at work may tighten, and never loosen.
import type { Budget, Config, LoadedConfig, SpendRules, WatchedFolder, WatchedRules } from '../../ports/index.js';
import { costlyPart } from '../config/body.js';

type Prices = Pick<SpendRules, 'gateways' | 'models'>;

const NO_RULES: SpendRules = { budget: {}, gateways: new Map(), models: new Map(), isTrusted: true };

// Every turn compares a config with its record, and both stay the same objects until they change.
const pricesByConfig = new WeakMap<Config, Prices>();
const texts = new WeakMap<object, string>();

function textOf(table: ReadonlyMap<string, unknown>): string {
  const text = texts.get(table) ?? JSON.stringify([...table]);
  texts.set(table, text);
  return text;
}

/** Only what bears on money is recorded. Headers and queries may be secrets. */
function pricesOf({ gateways, models }: Config): Prices {
  return {
    gateways: new Map(
      [...gateways.values()].map(({ name, baseUrl, auth, billing, includedUsd, price, pricingProviders, body }) => [
        name,
        { name, baseUrl, auth, billing, includedUsd, price, pricingProviders, body: costlyPart(body) },
      ]),
    ),
    models: new Map(
      [...models].map(([key, model]) => [
        key,
        model.native?.body ? { ...model, native: { ...model.native, body: costlyPart(model.native.body) } } : model,
      ]),
    ),
  };
}

export function rulesOf(source: LoadedConfig | undefined, isTrusted: boolean): SpendRules {
  if (!source) return NO_RULES;
  const { config, mainPath } = source;
  const prices = pricesByConfig.get(config) ?? pricesOf(config);
  pricesByConfig.set(config, prices);
  return { ...prices, budget: config.budget, mainPath, isTrusted };
}

export const areSameRules = (a: SpendRules, b: SpendRules): boolean =>
  a.budget.dailyUsd === b.budget.dailyUsd &&
  a.budget.taskUsd === b.budget.taskUsd &&
  a.mainPath === b.mainPath &&
  a.isTrusted === b.isTrusted &&
  textOf(a.gateways) === textOf(b.gateways) &&
  textOf(a.models) === textOf(b.models);

/** A person's edit counts for what it changed, and does not confirm what an agent wrote elsewhere in the file. */
export function afterPersonsEdit({ seen, kept }: WatchedRules, now: SpendRules): WatchedRules {
  const pick = <A>(of: (rules: SpendRules) => A): A =>
    JSON.stringify(of(now)) === JSON.stringify(of(seen)) ? of(kept) : of(now);
  const table = <A>(of: (rules: SpendRules) => ReadonlyMap<string, A>): Map<string, A> =>
    new Map(
      [...of(kept).keys(), ...of(now).keys()].flatMap((key) => {
        const entry = pick((rules) => of(rules).get(key));
        return entry === undefined ? [] : [[key, entry] as const];
      }),
    );
  return {
    seen: now,
    kept: {
      budget: { dailyUsd: pick(({ budget }) => budget.dailyUsd), taskUsd: pick(({ budget }) => budget.taskUsd) },
      gateways: table(({ gateways }) => gateways),
      models: table(({ models }) => models),
      mainPath: pick(({ mainPath }) => mainPath),
      isTrusted: pick(({ isTrusted }) => isTrusted),
    },
  };
}

/** `isCheaper` says whether the edit values some model lower. Prices that do not are taken over. */
export function afterAgentsEdit({ kept }: WatchedRules, now: SpendRules, isCheaper: boolean): WatchedRules {
  const lower = (cap: keyof Budget): number | undefined =>
    (now.budget[cap] ?? Infinity) < (kept.budget[cap] ?? Infinity) ? now.budget[cap] : kept.budget[cap];
  const prices = !isCheaper && {
    gateways: new Map([...kept.gateways, ...now.gateways]),
    models: new Map([...kept.models, ...now.models]),
  };
  const budget = { dailyUsd: lower('dailyUsd'), taskUsd: lower('taskUsd') };
  return { seen: now, kept: { ...kept, ...prices, budget, isTrusted: kept.isTrusted && now.isTrusted } };
}

/** A config that an agent deletes, or shadows with a nearer one, goes on applying. */
export function afterConfigSwap(
  before: WatchedFolder | undefined,
  now: string | undefined,
  isAtWork: boolean,
): WatchedFolder {
  const kept = new Set([...(isAtWork ? (before?.kept ?? []) : []), ...(now === undefined ? [] : [now])]);
  return { seen: now, kept: [...kept] };
}

/** `base` gives all that is not about money. */
export const configWith = (
  base: Config,
  { path, scope }: Pick<LoadedConfig, 'path' | 'scope'>,
  { budget, gateways, models, mainPath }: SpendRules,
): LoadedConfig => ({ path, scope, mainPath, config: { ...base, budget, gateways, models } });
