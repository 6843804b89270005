import { map, right } from 'fp-ts/lib/Either.js';
import type { Grouping } from '../../domain/money/groupings.js';
import { usageReport, type UsageReport } from '../../domain/money/usage-report.js';
import type { AttemptFilter, Needs, Result } from '../../ports/index.js';
import { classifierUsage, type ClassifierUsage } from './classifier-usage.js';
import { parseSince } from './period.js';
import { reportShares, type Shares } from './report-shares.js';

export interface UsageQuery {
  readonly since: string;
  readonly by: Grouping;
  /** Any folder of the project. */
  readonly directory?: string;
  /** An id, or the empty string for the latest session. */
  readonly session?: string;
}

export interface Usage extends UsageReport, Shares {
  readonly since: string;
  readonly by: Grouping;
  readonly project?: string;
  readonly session?: string;
  /** In a report by route, when any conversation was auto-routed. */
  readonly classifier?: ClassifierUsage;
}

async function latestSession({ store }: Needs<'store'>, filter: AttemptFilter): Promise<Result<string>> {
  return map((session: string | undefined) => session ?? '')(await store.latestSession(filter));
}

export async function reportUsage(
  ports: Needs<'catalog' | 'clock' | 'configFiles' | 'store'>,
  query: UsageQuery,
): Promise<Result<Usage>> {
  const since = parseSince(query.since, ports.clock.now());
  if (since._tag === 'Left') return since;
  const project = query.directory === undefined ? undefined : await ports.configFiles.mainRoot(query.directory);
  const session =
    query.session === '' ? await latestSession(ports, { since: since.right, project }) : right(query.session);
  if (session._tag === 'Left') return session;

  const filter = { since: since.right, project, session: session.right };
  const read = await reportShares(ports, filter, [query.by]);
  if (read._tag === 'Left') return read;
  const { groups, decisions, shares } = read.right;
  return right({
    ...filter,
    since: new Date(since.right).toISOString(),
    by: query.by,
    ...usageReport(groups, query.by, await ports.catalog.models()),
    ...shares,
    classifier: query.by === 'route' && decisions.length > 0 ? classifierUsage(decisions) : undefined,
  });
}
