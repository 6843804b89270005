import { formatCandidate } from '../../domain/config/effort.js';
import type { Candidate, Config, Outcome, RunCandidate } from '../../ports/index.js';
import { ledgerRouteOf } from '../dispatch/choose-candidates.js';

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
  return { key: formatCandidate(listed), candidate, ...ledgerRouteOf(config, candidate) };
}
