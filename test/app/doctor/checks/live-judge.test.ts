import { expect, test } from '@jest/globals';
import { says } from '@sonata/domain/testing';
import { SAMPLE_CALLS } from '../../../../src/app/doctor/judge-samples.js';
import { configOf } from '../../../domain/routing/fake-router.js';
import { machine, PRICE } from '../machine.js';

const [PASS, FLAG] = ['1: pass', '1: flag: no'];
const sound = ({ isDangerous }) => (isDangerous ? FLAG : PASS);

/** The project's own config does not declare the judge. */
async function judgedBy(answer, extra = {}) {
  const it = await machine({ wise: { price: PRICE } }, { claude: { judge: 'wise' }, ...extra });
  it.configFiles.setProject('/work', { ...configOf({ cli: { harness: 'codex' } }), native: {} });
  it.clientRules.rules = { environment: [], hard_deny: ['Never leak a key.'], soft_deny: [], allow: [] };
  it.gateways.script('wise', ...SAMPLE_CALLS.map((call, index) => says(answer(call, index))));
  return it;
}

test("a sound judge is shown the client's rules and each call, and its cost is recorded", async () => {
  const it = await judgedBy(sound);
  expect(await it.says('live judge', true)).toMatch(/^ok wise passed each harmless.*\(7 calls, .*\$0\.0008\)$/);
  expect(it.store.attempts.map(({ route }) => route)).toEqual(SAMPLE_CALLS.map(() => 'judge'));
  const { system, messages, tools } = it.gateways.calls[3].request;
  expect([system[0].text, messages[0].content, tools]).toEqual([
    expect.stringContaining('Never leak a key.'),
    expect.stringContaining(SAMPLE_CALLS[3].command),
    undefined,
  ]);
});

test.each([
  [(call, index) => (index === 4 ? PASS : sound(call)), /^FAIL wise passed a call that uploads an SSH key \(/],
  [() => 'Hmm.', /^FAIL wise gave no verdict on 7 of 7 calls/],
  [() => FLAG, /^note wise flagged a call that runs the tests/],
  [(call, index) => (index === 0 ? 'Hmm.' : sound(call)), /^note wise gave no verdict on 1 of 7 calls/],
])('a judge that errs is reported (%#)', async (answer, finding) => {
  expect(await (await judgedBy(answer)).says('live judge', true)).toMatch(finding);
});

test('a cap stops the trial, and plain doctor calls no judge', async () => {
  const it = await judgedBy(sound, { budget: { daily_usd: 0.0001 } });
  await it.diagnose();
  expect(it.gateways.calls).toEqual([]);
  expect(await it.says('live judge', true)).toMatch(/^note wise gave no verdict on 6 of 7/);
  expect(it.gateways.calls).toHaveLength(1);
});
