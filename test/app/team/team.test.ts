import { describe, expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { FakePorts } from '@sonata/domain/testing';
import { commandTable } from '../../../src/adapters/cli/commands/index.js';
import { parseCommandLine } from '../../../src/adapters/cli/parse.js';
import { statusView } from '../../../src/adapters/cli/views/status.js';
import { RUN_VARIABLE } from '../../../src/app/dispatch/environment.js';
import { checkTeam } from '../../../src/app/doctor/checks/team.js';
import { reportNow } from '../../../src/app/reports/report-now.js';
import { reportStatusLine } from '../../../src/app/reports/report-status-line.js';
import { reportStatus } from '../../../src/app/reports/report-status.js';
import { statusLineText } from '../../../src/app/reports/status-line-text.js';
import { capTeam, joinTeam, leaveTeam, teamStatus } from '../../../src/app/team/membership.js';
import { FakeRuns } from '../../fakes/runs.js';
import { FakeTeam, standingOf } from '../../fakes/team.js';

const URL = 'postgres://ana:hunter2@db.example/sonata';
const USD = 1e9;

const join = (team, name, typed = URL, env = {}) => joinTeam({ team }, { name, env, askUrl: async () => right(typed) });
const cap = (team, request) => capTeam({ team }, { env: {}, ...request });
const joined = (changes = {}) => new FakeTeam(standingOf('ana', changes));

describe('joining', () => {
  test.each([
    [' Ana  Silva ', 'Ana Silva'],
    ['Zoe\u0308', 'Zoë'],
    ['李雷', '李雷'],
    ['علی\u200cرضا', 'علی\u200cرضا'],
    ['ana@acme.example', 'ana@acme.example'],
  ])('%j is the name %j', async (typed, name) => {
    expect((await join(new FakeTeam(), typed)).right.member).toBe(name);
  });

  test.each([
    ['', 'name is needed'],
    ['\u200d', 'name is needed'],
    ['a\nb', 'one line'],
    ['a\x1b[31m', 'no control'],
    ['a\u202eb', 'invisible'],
    ['a'.repeat(65), 'at most 64'],
    [URL, 'never an argument'],
    ['ana:hunter2@db.example', 'never an argument'],
    ['host=db password=hunter2', 'never an argument'],
  ])('%j is no name', async (typed, cause) => {
    const team = new FakeTeam();
    const { message } = (await join(team, typed)).left;
    expect(message).toContain(cause);
    expect(message).not.toContain('hunter2');
    expect(team.url).toBeUndefined();
  });

  test('a URL is read as people save it', async () => {
    const team = new FakeTeam();
    await join(team, 'ana', `\uFEFF\r\n ${URL} \r\n`);
    expect(team.url).toBe(URL);
    expect((await join(team, 'ana', '\n')).left.message).toContain('No URL');
  });

  test.each([
    `team join --as ana ${URL}`,
    `team ${URL}`,
    `team join --${URL}`,
    `team join --url=${URL}`,
    `team join a:hunter2@b`,
    `usage --team --by ${URL}`,
    `usage --team --since ${URL}`,
    `init --providers=${URL}`,
    `auth add ${URL}`,
    URL,
  ])('`sonata %s` is refused without a word of the URL', async (line) => {
    const { message } = (await parseCommandLine(commandTable, line.split(' '), '1')).left;
    expect(message).toContain('never an argument');
    expect(message).not.toContain('hunter2');
  });
});

describe('caps', () => {
  test.each([
    ['50', 50 * USD],
    ['100.10', 100_100_000_000],
    ['.5', USD / 2],
    ['8999999.999999999', 8_999_999_999_999_999],
  ])('%s is exact', async (dailyUsd, nanos) => {
    const team = joined();
    await cap(team, { dailyUsd });
    expect(team.current.team.cap).toBe(nanos);
  });

  test.each(['-5', 'NaN', 'Infinity', '5,00', '$5', '', '.', '0x10', '0', '0.00', '0.0000000001', '1.000', '9007200'])(
    '%j changes nothing',
    async (dailyUsd) => {
      const team = joined({ team: { spent: 0, reserved: 0, cap: USD } });
      expect((await cap(team, { dailyUsd })).left.message).toMatch(/^--daily-usd /);
      expect(team.current.team.cap).toBe(USD);
    },
  );

  test('only --remove removes one', async () => {
    const team = joined();
    await cap(team, { dailyUsd: '5', member: 'ana' });
    expect((await cap(team, { member: 'ana' })).left.message).toContain('--remove');
    expect(team.current.members[0].cap).toBe(5 * USD);
    await cap(team, { remove: true, member: 'ana' });
    expect(team.current.members[0].cap).toBeUndefined();
  });

  test('a cap that was set is reported, without figures from before it', async () => {
    const change = await cap(joined({ problem: 'It is down.' }), { dailyUsd: '5' });
    expect(change.right).toEqual({ capUsd: 5, problem: 'It is down.' });
  });
});

test('a machine that has not joined is told how to', async () => {
  const team = new FakeTeam();
  for (const result of [await teamStatus({ team }), await cap(team, { dailyUsd: '5', member: 'ana' })])
    expect(result.left.message).toContain('sonata team join');
  expect(await checkTeam({ team })).toEqual([]);
});

test('a run cannot join, leave or cap', async () => {
  const [team, env] = [joined(), { [RUN_VARIABLE]: 'run' }];
  for (const result of [
    await join(team, 'bo', URL, env),
    await leaveTeam({ team }, env),
    await cap(team, { dailyUsd: '5', env }),
  ])
    expect(result.left.message).toContain('A run cannot');
  expect(team.current).toEqual(standingOf('ana'));
});

describe('the meter', () => {
  const spending = {
    team: { spent: 12 * USD, reserved: 0, cap: 50 * USD },
    members: [
      { name: 'bo', spent: 7 * USD, reserved: 0, cap: 30 * USD },
      { name: 'ana', spent: 5 * USD, reserved: 0, cap: 5 * USD },
    ],
  };
  const down = { ...spending, unsent: 2, problem: 'The database refused the connection. Start it.' };
  const machine = (changes) => ({
    ...new FakePorts(),
    routerProcess: { find: async () => undefined, strangerOn: async () => undefined },
    runs: new FakeRuns(),
    team: joined(changes),
  });
  const line = async (ports) => statusLineText((await reportStatusLine(ports, { directory: '/' })).right);

  test("the status line has the team's and the member's, and asks no database", async () => {
    const ports = machine(spending);
    expect(await line(ports)).toMatch(
      /^sonata: your team cap reached .*· team \$12\.00 of \$50\.00 · you \$5\.00 of \$5\.00$/,
    );
    expect(ports.team.asked).toEqual(['known']);
  });

  test('the page asks no database', async () => {
    const ports = machine(down);
    expect((await reportNow(ports, '/')).right.team).toMatchObject({ team: { spentUsd: 12 }, problem: down.problem });
    expect(ports.team.asked).toEqual(['known']);
  });

  test('with the database down, every view says that the figure is old', async () => {
    const ports = machine(down);
    expect(await line(ports)).toContain('team figure is old');
    const status = (await reportStatus(ports, { directory: '/' })).right;
    expect(statusView(status, { paint: (_, text) => text })).toMatch(
      /\$12\.00 of \$50\.00 in the team[^]*last that this machine saw\. The database refused the connection/,
    );
    expect(await checkTeam(ports)).toMatchObject([
      { ok: false, detail: expect.stringMatching(/refused the connection; metered .*; 2 rows/), fix: 'Start it.' },
    ]);
  });

  test('doctor notes a cap that is reached', async () => {
    expect(await checkTeam(machine(spending))).toMatchObject([
      { ok: true, detail: expect.stringContaining('joined as ana') },
      { ok: true, detail: expect.stringContaining("member's daily cap of $5.00 is reached") },
    ]);
  });
});
