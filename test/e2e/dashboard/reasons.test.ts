import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { asAgent, routed } from '../../support/routed.js';
import { answersJson, refuses } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, prepared } from '../claude-code/session.js';
import { openPage } from './browser.js';

const KEY = 'sk-dummy-4f9a8b7c6d5e';
const PROMPT = 'Draft the letter about the merger.';

test("a gateway's reason and name are on the page, in status and in the log, though the next model answered", async () => {
  const box = sandbox();
  const { first, second, ask, router } = await routed(box);
  await box.sonata(['auth', 'add', 'first'], { input: KEY });
  first.script(refuses(400, `Region <b>closed</b>\x1b[2J\nfor ${KEY}: "${PROMPT}" ${'and so on '.repeat(500)}`));
  second.script(chat.says('Done.'));
  expect((await ask({ messages: [{ role: 'user', content: PROMPT }] })).text).toBe('Done.');

  const { page, sees, card } = await openPage(box);
  await sees('Region <b>closed</b>');
  const [shown, status, log] = [await card('Failovers'), await box.sonata(['status']), router.log()];
  expect(shown).toMatch(/request refused \(400\)\s+Gateway first: Region/);
  expect(await page.locator('main b').count()).toBe(0);
  expect(status).toMatch(/request refused \(HTTP 400\)\n +gateway first: Region <b>closed/);
  expect(log).toMatch(/Z first at first: request refused \(HTTP 400\): Region <b>closed.* \[key\]: "\[prompt\]\."/);
  for (const text of [shown, status, log])
    expect([text.includes(KEY), text.includes('\x1b'), text.split('and so on').length < 200]).toEqual([
      false,
      false,
      true,
    ]);
  const ledger = readdirSync(box.state).filter((name) => name.startsWith('ledger.db'));
  expect(ledger.map((name) => readFileSync(`${box.state}/${name}`, 'latin1')).join()).toMatch(
    /^(?![^]*Region)[^]*bad-request/,
  );
});

test("`status` keeps a failover for as long as the page does, after the agent's later calls", async () => {
  const box = sandbox();
  const { first, second, ask } = await routed(box);
  first.script(answersJson(400, { ok: false, why: 'Team is archived' }));
  second.script(chat.says('Done.'));
  await ask({}, asAgent('agent'));
  expect(await box.sonata(['status'])).not.toContain('Earlier failovers');
  for (let call = 0; call < 10; call++) await ask({ model: 'second' }, asAgent('agent'));

  const { sees } = await openPage(box);
  await sees('Gateway first: {"ok":false,"why":"Team is archived"}');
  expect(await box.sonata(['status'])).toMatch(
    /Earlier failovers\n.*code-simple +first +request refused \(HTTP 400\)\n +gateway first: .*archived.*\n +second +ok\n/,
  );
});

test('a request that is refused alike in each plainer form takes one row, on the page and in `status`', async () => {
  const { box, first, second, claude } = await prepared();
  first.script((response) => refuses(400, `Retired (request ${first.requests.length})`)(response));
  second.script(chat.says('Done.'));
  await delegate({ box, claude }, 'code-simple');
  const tries = first.requests.length;
  expect(tries).toBeGreaterThan(1);

  const { sees, card } = await openPage(box);
  await sees(`request refused (400), ${tries} tries`);
  const status = await box.sonata(['status']);
  expect(status).toContain(`request refused (HTTP 400), ${tries} tries`);
  for (const text of [await card('Failovers'), status]) expect(text.match(/Retired/g)).toHaveLength(1);
});
