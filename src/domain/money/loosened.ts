// What the configs allow now that they did not before.
import type { ModelConfig, Nanos, Rates } from '../../ports/index.js';
import { costlyFieldsOf } from '../config/extras.js';
import type { SpendPolicy } from '../config/surroundings.js';
import { formatUsd, toUsd } from './amounts.js';
import { metersOf, type Meter } from './caps.js';
import { harnessTerms } from './harness-terms.js';
import { ratesAt, type PriceList } from './pricing.js';
import { termsOf, type PaymentTerms, type TermsByConfig, type TermsContext } from './terms.js';

const RATES = ['input', 'cachedInput', 'cacheWrite', 'output'] as const;

const windowsOf = ({ source, price }: PriceList): string => JSON.stringify(source === 'config' ? price.windows : []);

function isCheaper(now: PaymentTerms, before: PaymentTerms): boolean {
  const allowance = ({ plan }: PaymentTerms): Nanos => (plan ? (plan.allowance ?? Infinity) : 0);
  if (allowance(before) === Infinity) return false;
  // An allowance is counted by its gateway's name, so a new name is a new allowance.
  if (allowance(now) > allowance(before) || (now.plan && now.plan.name !== before.plan?.name)) return true;
  // A written price replaces what the gateway says that it charged.
  if (!now.priceList || !before.priceList) return now.priceList !== before.priceList;
  const [a, b] = [now.priceList, before.priceList];
  const isLower = (x: Rates, y: Rates): boolean => RATES.some((rate) => (x[rate] ?? 0) < (y[rate] ?? 0));
  return windowsOf(a) !== windowsOf(b) || isLower(a.price, b.price) || isLower(ratesAt(a, 0, 0), ratesAt(b, 0, 0));
}

/** Whether a model's `body` has other costly fields than it had. Only the machine config has any. */
export function hasCostlierBody(model: ModelConfig, now: SpendPolicy, { machine }: SpendPolicy): boolean {
  const fields = costlyFieldsOf(model, now.source.config);
  if (!fields || !machine) return false;
  return (
    JSON.stringify(fields) !== JSON.stringify(costlyFieldsOf(machine.config.models.get(model.key), machine.config))
  );
}

/** The keys of the models that count for less than they did, or may cost more than they count for. */
export function cheaperModels(now: TermsContext, before: SpendPolicy): string[] {
  // An API key, since a session gateway's price matters only then.
  const context = { ...now, alsoBinding: [before], claudeCredential: { isSubscription: false } };
  const { models, gateways } = now.source.config;
  const hasFallen = ({ own, machine, others = [] }: TermsByConfig): boolean =>
    others.some(({ terms }) => isCheaper(own, terms.own) || isCheaper(machine, terms.machine));
  return [...models.values()]
    .filter((model) => {
      const { key, native, harness, price } = model;
      if (hasCostlierBody(model, now, before)) return true;
      const gateway = native && gateways.get(native.gateway);
      if (gateway && hasFallen(termsOf({ gateway, modelId: native.id, price }, context))) return true;
      return harness !== undefined && hasFallen(harnessTerms(key, harness, context));
    })
    .map(({ key }) => key);
}

const capsOf = ({ source, machine }: SpendPolicy): Meter[] =>
  [machine, ...(source.scope === 'project' ? [source] : [])]
    .flatMap((owner) => metersOf(owner, 0, ''))
    .filter(({ limit }) => limit !== undefined);

/** A phrase for each way in which `now` lets agents spend more than `before`. */
export function loosenings(now: TermsContext, before: SpendPolicy, isTeamCapped: boolean): string[] {
  const [capsNow, capsBefore] = [capsOf(now), capsOf(before)];
  const risen = capsBefore.flatMap(({ setting, account, limit = 0, file = '' }) => {
    const current = capsNow.find((meter) => meter.account === account)?.limit;
    if (current !== undefined && current <= limit) return [];
    const change = current === undefined ? 'no longer applies' : `rose to ${formatUsd(toUsd(current))}`;
    return [`${setting} = ${formatUsd(toUsd(limit))} in ${file} ${change}`];
  });
  const cheaper = isTeamCapped || capsBefore.length > 0 ? cheaperModels(now, before) : [];
  const hasBody = [...now.source.config.models.values()].some((model) => hasCostlierBody(model, now, before));
  const what = hasBody ? 'body, price or billing' : 'price or billing';
  return cheaper.length > 0 ? [...risen, `the ${what} of ${cheaper.join(', ')} changed`] : risen;
}
