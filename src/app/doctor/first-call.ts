// The small real call that init offers once it has written: the check of `doctor --live`, on one model.
import { isLeft } from 'fp-ts/lib/Either.js';
import { surroundingsOf } from '../../domain/config/surroundings.js';
import { formatUsd, toUsd } from '../../domain/money/amounts.js';
import { ratesAt, worstCaseAt } from '../../domain/money/pricing.js';
import { isFlatRate, termsFor, type PaymentTerms } from '../../domain/money/terms.js';
import { ROUTER_PORTS } from '../../domain/routing/context.js';
import type { Needs } from '../../ports/index.js';
import { servedModels } from '../agents/served-models.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { accessFinding } from './checks/keys.js';
import { MOST_ATTEMPTS, tryModel } from './checks/live.js';
import type { Finding } from './finding.js';
import { MAX_TOKENS } from './tool-sample.js';

export const FIRST_CALL_PORTS = [...ROUTER_PORTS, 'prompts'] as const;

/** The second turn's prompt holds the question, the tool and the whole of the first reply. */
const MOST_PROMPT_TOKENS = MAX_TOKENS + 1000;

/** Nothing if the price is unknown. */
function mostItCosts(terms: PaymentTerms, now: number): string | undefined {
  if (isFlatRate(terms)) return 'Your plan covers it.';
  const { priceList } = terms;
  const rates = priceList && ratesAt(priceList, now, MOST_PROMPT_TOKENS);
  if (rates?.input === undefined || rates.output === undefined) return undefined;
  const most = toUsd(MOST_ATTEMPTS * worstCaseAt(rates, MOST_PROMPT_TOKENS, MAX_TOKENS));
  return most === 0 ? 'It is free.' : `It costs at most ${formatUsd(Math.ceil(most * 100) / 100)}.`;
}

/** Gives nothing when the user declines, or when the config at `path` has no model that can be called from here. */
export async function offerFirstCall(
  ports: Needs<(typeof FIRST_CALL_PORTS)[number]>,
  directory: string,
  path: string,
): Promise<Finding | undefined> {
  const loaded = await checkedConfig(ports, directory);
  const around = isLeft(loaded) ? loaded : await surroundingsOf(ports, loaded.right);
  if (isLeft(around) || around.right.source.path !== path) return undefined;
  const { config } = around.right.source;
  const callable = servedModels(config).filter(
    ({ gateway }) => gateway.auth !== 'session' && accessFinding(gateway, around.right)?.ok !== false,
  );
  const cheapestFirst = Object.values(config.tiers).flatMap(({ simple }) => simple);
  const [model] = cheapestFirst.flatMap(({ key }) => callable.filter((each) => each.key === key));
  if (!model) return undefined;

  const { key, gateway, native, price } = model;
  const cost = mostItCosts(
    termsFor({ gateway, modelId: native.id, price }, await ports.catalog.models()),
    ports.clock.now(),
  );
  const unpriced = `Its price is unknown. It uses at most ${(MOST_ATTEMPTS * (MOST_PROMPT_TOKENS + MAX_TOKENS)).toLocaleString('en')} tokens.`;
  ports.prompts.say(`Written. One small real call shows whether ${key} works.\n${cost ?? unpriced}`);
  const isWanted = await ports.prompts.confirm('Make the call?', cost !== undefined);
  if (isLeft(isWanted) || !isWanted.right) return undefined;
  ports.prompts.say(`Waiting for ${key}…`);
  return tryModel(ports, model, around.right, directory);
}
