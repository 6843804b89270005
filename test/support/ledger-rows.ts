import { NO_USAGE } from '@sonata/domain';

/** One answered call of `code-simple` on acme/flash, unless `fields` say otherwise. */
export function ledgerRow({ usd = 0, covered = 0, unpricedTokens = 0, usage = {}, model = 'flash', ...fields } = {}) {
  const id = crypto.randomUUID();
  return {
    ...{ id, requestId: id, startedAt: 1000, durationMs: 1000, session: 's', agent: id, passedOver: [] },
    ...{ alias: 'sonata-code-simple', role: 'code', tier: 'simple', route: 'manual' },
    ...{ model, gateway: 'acme', modelId: model, outcome: 'answered', isEstimated: false },
    usage: { ...NO_USAGE, ...usage },
    cost: { priced: usd * 1e9, covered: covered * 1e9, unpricedTokens },
    ...fields,
  };
}
