import { formatCandidate } from '../../domain/config/effort.js';
import { isLoopback } from '../../domain/known/origins.js';
import type { Candidate, Config, Outcome, RunCandidate } from '../../ports/index.js';
import { harnessRouteOf, ledgerRouteOf } from '../dispatch/choose-candidates.js';
import { shortDigest } from '../dispatch/digest.js';

/** A candidate, and what the ledger knows its route by. */
export interface Entrant extends Required<Pick<Outcome, 'gateway' | 'modelId' | 'served'>> {
  readonly key: string;
  readonly candidate: RunCandidate;
}

/**
 * A gateway is known by its URL, without any credential, and a harness by its name. A team sees only a digest.
 * Two members' local servers count as one if they have the same port, path and model id.
 */
function servedOf(config: Config, candidate: RunCandidate): string {
  const { gateway, modelId } = ledgerRouteOf(config, candidate);
  const baseUrl = harnessRouteOf(config, candidate).name === 'claude' && config.gateways.get(gateway)?.baseUrl;
  if (!baseUrl) return shortDigest([gateway, modelId]);
  const url = new URL(baseUrl);
  return shortDigest([isLoopback(url) ? 'localhost' : url.hostname, url.port, url.pathname, modelId]);
}

/** An agent reaches a model through the router, even one that also has a harness. */
export function entrantOf(config: Config, listed: Candidate): Entrant {
  const own = config.models.get(listed.key)?.native;
  const isRouted = own !== undefined && config.gateways.get(own.gateway)?.auth !== 'session';
  const candidate = { ...listed, isRouted };
  return {
    key: formatCandidate(listed),
    candidate,
    served: servedOf(config, candidate),
    ...ledgerRouteOf(config, candidate),
  };
}
