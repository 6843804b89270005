import type { RouterProblemKind, RunningRouter } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { isOlder } from '../system/version.js';
import { ownRouterOn } from './port-holder.js';
import { challenge, type Health } from './proof.js';
import { recordedRouter } from './record.js';

const FROZEN_AFTER_MS = 3000;

function whyUnproved(claim: Health | undefined): RouterProblemKind {
  if (!claim) return 'frozen';
  if (claim.proof === undefined) return 'outdated';
  return claim.isStateGone ? 'state-gone' : 'no-token';
}

/** This user's router on `port`, as the sonata of `version` sees it. */
export async function routerOn(port: number, paths: Paths, version: string): Promise<RunningRouter | undefined> {
  const answer = await challenge(paths, port, FROZEN_AFTER_MS);
  if (answer.outcome === 'closed') return undefined;
  if (answer.outcome === 'proved')
    return isOlder(answer.router.version, version) ? { ...answer.router, fault: 'outdated' } : answer.router;

  const pid = ownRouterOn(port, paths);
  const claim = answer.outcome === 'unproved' ? answer.claim : undefined;
  // What answered is not what listens now, if a restart came between.
  if (pid === undefined || (claim && claim.pid !== pid)) return undefined;
  const known = [claim, recordedRouter(paths)].find((router) => router?.pid === pid);
  return {
    pid,
    port,
    version: known?.version ?? 'unknown',
    startedAt: known?.startedAt ?? 0,
    fault: whyUnproved(claim),
  };
}
