import { formatCandidate } from '../../domain/config/effort.js';
import type { Candidate, Config, Outcome, RunCandidate } from '../../ports/index.js';
import { harnessRouteOf } from '../dispatch/choose-candidates.js';

/** A candidate, and what the ledger knows its route by. */
export interface Entrant extends Pick<Outcome, 'gateway' | 'modelId'> {
  readonly key: string;
  readonly candidate: RunCandidate;
}

/** An agent reaches a model through the router, even one that also has a harness. */
export function entrantOf(config: Config, listed: Candidate): Entrant {
  const own = config.models.get(listed.key)?.native;
  const isRouted = own !== undefined && config.gateways.get(own.gateway)?.auth !== 'session';
  const candidate = { ...listed, isRouted };
  const { name, id } = harnessRouteOf(config, candidate);
  const native = name === 'claude' ? config.models.get(id)?.native : undefined;
  return { key: formatCandidate(listed), candidate, gateway: native?.gateway ?? name, modelId: native?.id ?? id };
}
