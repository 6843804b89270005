// The team's commands on a machine where something is missing or damaged.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { sandbox } from '../../support/use-sandbox.js';
import { usePostgres } from './machines.js';

const postgres = usePostgres();
const joinOn = async (box) => box.run(['team', 'join', '--as', 'admin'], { input: (await postgres.newDatabase()).url });

test("with no router, the status line says that the team's figure is the last seen", async () => {
  const box = sandbox();
  await joinOn(box);
  expect(await box.sonata(['statusline'])).toContain('team $0.00 · team figure as last seen');
});

test('a machine can leave when its file is damaged', async () => {
  const box = sandbox();
  const file = join(box.state, 'team.json');
  await joinOn(box);
  box.write(file, box.read(file).slice(0, -20));
  expect(await box.sonata(['team', 'leave'])).toContain('damaged');
  expect(box.exists(file)).toBe(false);
});

test("a join that fails on the machine's own ledger stores no URL", async () => {
  const box = sandbox();
  box.write(join(box.state, 'ledger.db', 'in-the-way'), '');
  expect(await joinOn(box)).toMatchObject({ status: 1, stderr: expect.stringContaining('ledger.db') });
  expect(box.exists(join(box.state, 'team.json'))).toBe(false);
});

test("caps are set and removed while the machine's own ledger is broken", async () => {
  const [box, database] = [sandbox(), await postgres.newDatabase()];
  await box.sonata(['team', 'join', '--as', 'admin'], { input: database.url });
  box.write(join(box.state, 'ledger.db'), 'not a database, and long enough to be read as one'.repeat(100));
  const cap = (...flags) => box.sonata(['team', 'cap', ...flags]);

  expect(await cap('--daily-usd', '50')).toMatch(/^The team now has a daily cap of \$50\.00\.\n.*ledger\.db/s);
  expect(await cap('--daily-usd', '5', '--member', 'admin')).toContain('admin now has a daily cap of $5.00.');
  expect(await cap('--remove')).toContain('no daily cap');
  expect(await database.sql('select * from sonata.caps')).toEqual([{ member: 'admin', amount: '5000000000' }]);
}, 30_000);

test.each([
  ['UTF-8 with a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16 without a byte order mark', (text) => Buffer.from(text, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('a URL is read from %s', async (_, encode) => {
  const [box, { url }] = [sandbox(), await postgres.newDatabase()];
  await box.sonata(['team', 'join', '--as', 'admin'], { input: encode(`${url}\r\n`) });
  expect(JSON.parse(box.read(join(box.state, 'team.json'))).url).toBe(url);
});
