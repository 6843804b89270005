import { map, right } from 'fp-ts/lib/Either.js';
import { dimensionsFor, usageReport, type Grouping, type UsageReport } from '../../domain/money/usage-report.js';
import type { AttemptFilter, Needs, Result } from '../../ports/index.js';
import { classifierUsage, type ClassifierUsage } from './classifier-usage.js';
import { parseSince } from './period.js';

export interface UsageQuery {
  readonly since: string;
  readonly by: Grouping;
  /** Any folder of the project. */
  readonly directory?: string;
  /** An id, or the empty string for the latest session. */
  readonly session?: string;
}

export interface Usage extends UsageReport {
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
  const groups = await ports.store.groups(filter, dimensionsFor(query.by));
  if (groups._tag === 'Left') return groups;
  const decisions = query.by === 'route' ? await ports.store.decisions(filter) : right([]);
  if (decisions._tag === 'Left') return decisions;
  return right({
    ...filter,
    since: new Date(since.right).toISOString(),
    by: query.by,
    ...usageReport(groups.right, query.by, await ports.catalog.models()),
    classifier: decisions.right.length > 0 ? classifierUsage(decisions.right) : undefined,
  });
}
