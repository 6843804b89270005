// Two machines follow docs/team.md, with its own commands and SQL.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { PASSWORD, postgresProgram, startPostgres } from '../../support/postgres.js';
import { chat } from '../../support/replies.js';
import { asAgent, routed, TASK } from '../../support/routed.js';
import { ROOT } from '../../support/sandbox.js';
import { refuses } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const GUIDE = readFileSync(join(ROOT, 'docs', 'team.md'), 'utf8');
const [KEY, COMPLAINT, REMOTE_TOKEN] = ['sk-gateway-key-of-the-team', 'Complaint of the gateway', 'remote-token'];

/** The code blocks under a heading. */
function blocksUnder(heading) {
  const [section] = GUIDE.split(`\n## ${heading}\n`)[1].split('\n## ');
  return [...section.matchAll(/^```\w+\n(.*?)\n```/gms)].map(([, code]) => code.replaceAll('choose-one', PASSWORD));
}

/** A machine with a running router, on which a call costs $10. `said` is all that its commands printed. */
async function machine(remote) {
  const box = sandbox();
  box.git(['init']);
  box.git(['remote', 'add', 'origin', remote]);
  const world = await routed(box, { first: {}, second: { model: 'price = { input = 0, output = 10000 }' } });
  for (const gateway of ['first', 'second']) await box.sonata(['auth', 'add', gateway], { input: KEY });
  world.first.script(refuses(500, COMPLAINT));
  world.second.script(chat.says('Done.', { completion_tokens: 1000 }));
  const said = [];
  async function shell(script, input = '') {
    const { status, stdout, stderr } = await box.exec('sh', ['-ec', script], { input });
    said.push(stdout, stderr);
    return { status, text: stdout + stderr };
  }
  async function follow(script, input) {
    const { status, text } = await shell(script, input);
    if (status !== 0) throw new Error(`${script}: ${text}`);
    return text;
  }
  async function call() {
    const reply = await world.ask({}, asAgent(`agent${said.length}`));
    said.push(JSON.stringify(reply.body));
    return reply;
  }
  const sees = (text) => eventually(async () => (await follow('sonata statusline')).includes(text));
  return { ...world, said, shell, follow, call, sees };
}

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

test('two machines that follow the guide are stopped together at one cap, and share only figures', async () => {
  const postgres = await startPostgres();
  const [admin, member1] = await Promise.all([
    machine(`https://admin:${REMOTE_TOKEN}@git.example/acme/shop.git`),
    machine('git@git.example:acme/shop.git'),
  ]);
  admin.box.defer(postgres.stop);
  const asRole = (program, role, database, args, input) =>
    execFileSync(
      postgresProgram(program),
      ['-h', postgres.folder, '-p', `${postgres.port}`, '-U', role, ...args, database],
      {
        input,
        env: {},
        encoding: 'utf8',
      },
    );
  const psql = (role, database, sql) => asRole('psql', role, database, ['-v', 'ON_ERROR_STOP=1'], sql);

  const [createDatabase, adminJoins, grants] = blocksUnder('Setting up');
  psql('postgres', 'postgres', createDatabase);
  expect(await admin.follow(adminJoins, postgres.url('team', 'admin'))).toMatch(/as admin[^]*Never shared/);
  psql('admin', 'team', grants);
  await member1.follow(blocksUnder('Joining')[0], postgres.url('team', 'member1'));

  const [setCaps, removeCap] = blocksUnder('Caps');
  expect(await member1.shell(setCaps)).toMatchObject({ status: 1, text: expect.stringContaining('admin') });
  await admin.follow(setCaps);
  await Promise.all([admin.sees('of $50.00'), member1.sees('you $0.00 of $30.00')]);
  expect(await admin.follow('sonata statusline')).not.toContain('last seen');

  for (let calls = 0; calls < 3; calls++) expect((await member1.call()).status).toBe(200);
  expect(await member1.call()).toMatchObject({ status: 402, error: expect.stringContaining('$30.00') });
  await admin.follow(removeCap);
  await eventually(async () => !(await member1.follow('sonata statusline')).includes('you $'));

  const racing = await Promise.all([admin, member1, admin, member1, admin, member1].map(({ call }) => call()));
  expect(racing.map(({ status }) => status).sort()).toEqual([200, 200, 402, 402, 402, 402]);
  for (const { call, post } of [admin, member1]) {
    expect(await call()).toMatchObject({ status: 402, error: expect.stringMatching(/team.*\$50\.00/) });
    expect(await (await post({ model: 'claude-sonnet-4-5' })).text()).toContain('From Claude.');
  }

  const reports = await member1.follow(blocksUnder('Reports')[0]);
  expect(reports).toMatch(/\$50\.00 of \$50\.00 in the team, cap reached[^]*\ntotal .* \$50\.00\n[^]*\nsecond,5,/);
  expect(await admin.follow('sonata status')).toContain('$50.00 of $50.00 in the team');

  const dump = asRole('pg_dump', 'postgres', 'team', []);
  expect(dump).toContain('\tshop\t');
  for (const secret of [TASK.content, KEY, COMPLAINT, REMOTE_TOKEN, admin.box.home, member1.box.home, admin.second.url])
    expect(dump).not.toContain(secret);
  const routers = [admin, member1].map(({ router }) => router.child.pid).join();
  const processes = execFileSync('ps', ['eww', '-o', 'args', '-p', routers], { encoding: 'utf8' });
  expect(processes).toContain('serve');

  await postgres.kill();
  for (const command of ['team status', 'doctor', 'usage --team', 'team cap --daily-usd 60'])
    expect((await admin.shell(`sonata ${command}`)).status).toBe(1);
  expect(await admin.follow('sonata status')).toMatch(/\$50\.00 of \$50\.00[^]*last that this machine saw/);

  expect(await member1.follow('sonata reset --yes')).toContain('sonata team leave');
  await member1.follow(blocksUnder('Leaving')[0]);
  await eventually(async () => (await member1.call()).status === 200);

  expect([processes, ...[admin, member1].flatMap(({ said, router }) => [...said, router.log()])].join()).not.toContain(
    PASSWORD,
  );
  const holders = ({ box }) => filesUnder(box.home).filter((path) => readFileSync(path).includes(PASSWORD));
  expect([holders(admin), holders(member1)]).toEqual([[join(admin.box.state, 'team.json')], []]);
}, 120_000);
