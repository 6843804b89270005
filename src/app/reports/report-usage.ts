import { map, right } from 'fp-ts/lib/Either.js';
import type { Grouping } from '../../domain/money/groupings.js';
import { usageReport, usageRows, type UsageReport } from '../../domain/money/usage-report.js';
import { totalsOf } from '../../domain/money/usage-totals.js';
import type { AttemptFilter, Needs, Result, Store, Team, TeamLedger } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { classifierUsage, type ClassifierUsage } from './classifier-usage.js';
import { parseSince } from './period.js';
import { partsOf, reportShares, type Shares } from './report-shares.js';

export interface UsageQuery {
  readonly since: string;
  readonly by: Grouping;
  /** Any folder of the project. */
  readonly directory?: string;
  /** An id, or the empty string for the latest session. */
  readonly session?: string;
  /** Every member's calls, in place of this machine's. */
  readonly isTeam?: boolean;
  /** In place of `directory`: the name that the team knows a project by. */
  readonly repository?: string;
  /** How many rows will be shown: the latest tasks, or the dearest of the rest. Others may then be left out. */
  readonly rowsShown?: number;
}

export interface Usage extends UsageReport, Shares {
  readonly since: string;
  readonly by: Grouping;
  readonly project?: string;
  readonly session?: string;
  readonly isTeam?: boolean;
  /** How many rows are left out, under `rowsShown`. The total has them. */
  readonly unlisted?: number;
  /** In a report by route, when any conversation was auto-routed. */
  readonly classifier?: ClassifierUsage;
}

type Ports = Needs<'catalog' | 'clock' | 'configFiles' | 'store'> & Partial<Needs<'team'>>;
type Figures = Omit<Usage, 'since' | 'by'>;

/** What a report is made from. */
interface Source extends Pick<Store, 'latestSession'> {
  projectOf(folder: string): Promise<string>;
  figures(filter: AttemptFilter, query: UsageQuery): Promise<Result<Figures>>;
}

const ownSource = (ports: Ports): Source => ({
  latestSession: (filter) => ports.store.latestSession(filter),
  projectOf: (folder) => Promise.resolve(folder),
  async figures(filter, { by }) {
    const read = await reportShares(ports, filter, [by]);
    if (read._tag === 'Left') return read;
    const { groups, decisions, shares } = read.right;
    return right({
      ...usageReport(groups, by, await ports.catalog.models()),
      ...shares,
      classifier: by === 'route' && decisions.length > 0 ? classifierUsage(decisions) : undefined,
    });
  },
});

const teamSource = ({ catalog }: Ports, team: Team, ledger: TeamLedger): Source => ({
  latestSession: (filter) => ledger.latestSession(filter),
  projectOf: (folder) => team.projectName(folder),
  async figures(filter, { by, rowsShown }) {
    const [read, models] = await Promise.all([ledger.read(filter, by, rowsShown), catalog.models()]);
    if (read._tag === 'Left') return read;
    const { all, listed, unlisted } = read.right;
    const [total, rows] = [totalsOf(all.groups, models, all.counted), usageRows(listed, by, models)];
    return right({ isTeam: true, total, rows, unlisted, ...partsOf(all, models) });
  },
});

async function sourceFor(ports: Ports, { isTeam, by }: UsageQuery): Promise<Result<Source>> {
  const { team } = ports;
  if (isTeam && team) return map((ledger: TeamLedger) => teamSource(ports, team, ledger))(await team.ledger());
  return by === 'member' ? fail('bad-input', "Only a team's ledger has members. Add --team.") : right(ownSource(ports));
}

export async function reportUsage(ports: Ports, query: UsageQuery): Promise<Result<Usage>> {
  const { by, directory, repository } = query;
  const since = parseSince(query.since, ports.clock.now());
  if (since._tag === 'Left') return since;
  const source = await sourceFor(ports, query);
  if (source._tag === 'Left') return source;
  const project =
    directory === undefined ? repository : await source.right.projectOf(await ports.configFiles.mainRoot(directory));
  const latest =
    query.session === '' ? await source.right.latestSession({ since: since.right, project }) : right(undefined);
  if (latest._tag === 'Left') return latest;

  const filter = { since: since.right, project, session: latest.right ?? query.session };
  const figures = await source.right.figures(filter, query);
  if (figures._tag === 'Left') return figures;
  return right({ ...filter, since: new Date(since.right).toISOString(), by, ...figures.right });
}
