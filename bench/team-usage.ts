// A week of a team of 50. SONATA_BENCH_ROWS gives another size than ten million, which take some minutes to write.
// The rows take 6 GB, and the server has its default memory settings. The triggers that keep the sums cost it under a
// millisecond for each call. Each report is the table, which has 100 rows at most.
import { DAY_MS } from '../src/domain/money/amounts.js';
import { TEAM_GROUPINGS } from '../src/domain/money/groupings.js';
import { startPostgres } from '../test/support/postgres.js';
import type { Sandbox } from '../test/support/sandbox.js';
import { inTurns, type Figure } from './measure.js';

const ROWS = Number(process.env.SONATA_BENCH_ROWS ?? 10_000_000);
const ROWS_AT_ONCE = 100_000;
/** Keeps the first rows in the week until the last report has run. */
const SPARE_MS = 30 * 60_000;

/**
 * Tasks of 20 calls in ten minutes, and sessions of 20 tasks. A member works in 3 of 20 projects, with 4 roles, 3 tiers
 * and 12 models. Every fifth task falls back to another model, and every third has the judge's calls.
 */
const fill = (first: number, start: number): string => `
  set work_mem = '256MB';
  insert into sonata.attempts (member, id, request_id, day, started_at, project, session, agent, task, alias, role, tier,
    route, model, gateway, model_id, effort, session_model, outcome, duration_ms, input, cache_read, cache_write, output,
    reasoning, unpriced_tokens, priced, covered, estimated, mends, amount, certainty)
  select 'member-' || member, id, id, to_char(to_timestamp(at / 1000) at time zone 'UTC', 'YYYY-MM-DD'), at,
    'project-' || (member + session % 3) % 20, md5(member || ' ' || session)::uuid, agent, agent, 'sonata-code-simple',
    (array['code', 'review', 'explore', 'plan'])[1 + dice % 4], (array['simple', 'normal', 'complex'])[1 + tier],
    case when is_judge then 'judge' when dice / 7 % 4 = 0 then 'auto' else 'manual' end,
    'model-' || model, 'gateway-' || model % 4, 'vendor/model-' || model, 'high', 'claude-' || session % 2,
    case when n % 25 = 0 then 'cut' else 'answered' end, 9000, 2000, 30000, 0, 400, 100, 0, 1500000 + n % 1000, 0, 0, 0, 1500000, 2
  from generate_series(${first}::bigint, ${Math.min(first + ROWS_AT_ONCE, ROWS) - 1}) as n,
    lateral (select n / 20 as task, n % 20 as turn, n / 20 % 50 as member, n / 20000 as session) as place,
    lateral (select abs(hashint8(task)::bigint) as dice, task % 3 = 0 and turn % 7 = 6 as is_judge) as chance,
    lateral (select dice / 100 % 3 as tier) as chosen,
    lateral (select lpad(n::text, 36, '0') as id, 'a' || left(md5(task::text), 16) as agent,
      ${start} + task * ${Math.floor((20 * (7 * DAY_MS - 2 * SPARE_MS)) / ROWS)} + turn * 30000 as at,
      case when is_judge then 0 else tier * 4 + dice / 1000 % 3 + (task % 5 = 0 and turn > 10)::int end as model) as call`;

export async function teamUsageFigures(box: Sandbox): Promise<Figure[]> {
  const postgres = await startPostgres();
  box.defer(() => postgres.stop());
  const database = await postgres.newDatabase();
  await box.sonata(['team', 'join', '--as', 'member-0'], { input: database.url });
  const start = Date.now() - 7 * DAY_MS + SPARE_MS;
  for (let first = 0; first < ROWS; first += ROWS_AT_ONCE) await database.sql(fill(first, start));
  // As autovacuum would have in the course of the week.
  await database.sql('vacuum analyze');

  const { total } = (await box.json(['usage', '--team'])) as { total: Record<string, number> };
  if (total.tasks !== ROWS / 20 || total.outputTokens !== ROWS * 400) throw new Error('The report is wrong.');
  const times = await inTurns(3, ...TEAM_GROUPINGS.map((by) => () => box.sonata(['usage', '--team', '--by', by])));
  return TEAM_GROUPINGS.map((by, place) => ({
    name: `A team's week by ${by}, of ${ROWS / 1e6} million rows`,
    unit: 'ms',
    value: times[place] ?? NaN,
    target: 2000,
  }));
}
