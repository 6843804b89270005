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
