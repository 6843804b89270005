import { expect, test } from '@jest/globals';
import { withModelsLine } from '../../../src/domain/marks/models-line.js';
import { recordVerdict } from '../../../src/domain/routing/review-verdicts.js';
import { verdictIn } from '../../../src/domain/routing/verdict-line.js';
import { FakeOutcomes, outcomeOf } from '../../fakes/outcomes.js';
import { ledgerRow } from '../../support/ledger-rows.js';
import { fakeRouter } from './fake-router.js';

test.each([
  ['APPROVE', true],
  ['\n## **APPROVE**\r\nNothing found.', true],
  ['Verdict: `REQUEST CHANGES`', false],
  ['REQUEST CHANGES: two faults', false],
  ['✅ **APPROVE** (one nit)', true],
  ['> [REQUEST_CHANGES]', false],
  ['**Final verdict** — ⚠️ Request-changes', false],
  ['```\nAPPROVE\n```', true],
  ['# Review\n\n## Verdict\n\nApproved, with two nits.', true],
  ['I have read the diff.\n\n**REQUEST CHANGES**\n\n1. It leaks.', false],
  ['It leaks.\n\nVerdict: request changes', false],
  ['The prompt has\n```\nAPPROVE\n```\n> APPROVE', undefined],
  ['Two parts.\nAPPROVE\nThe second.\nREQUEST CHANGES', undefined],
  ['I looked.\nApproved: is the label of the button.', undefined],
  ['APPROVE / REQUEST CHANGES', undefined],
  ['I cannot APPROVE this.', undefined],
  ['Approve or reject? Let me look.', undefined],
  ['The file says:\nAPPROVE', undefined],
])('the verdict of %j is %s', (report, verdict) => expect(verdictIn(report)).toBe(verdict));

test("an agent's own line about its model gives way to the true one", () =>
  expect(withModelsLine('Done.\n[sonata] Work done by opus.', ['a', 'b'])).toBe(
    'Done.\n\n[sonata] Work done by a, then b.',
  ));

/** A session whose calls come one after another, at a dollar each. */
async function session() {
  const { clock, store, configFiles } = fakeRouter().ports;
  const { config } = (await configFiles.forDirectory('/project')).right;
  const outcomes = new FakeOutcomes();
  let startedAt = clock.now() - 600_000;
  const call = (agent, fields = {}) =>
    store.attempts.push(ledgerRow({ agent, task: agent, usd: 1, startedAt: (startedAt += 2000), ...fields }));
  let editedAt;
  const sessions = { lastEditAt: async () => editedAt };
  return {
    call,
    claudeEdits: () => (editedAt = startedAt += 2000),
    outcomes,
    write: (agent, fields = {}) => [call(agent, fields), call(agent, fields)],
    async review(agent, report, task = agent) {
      call(agent, { role: 'review', model: 'critic', task });
      await recordVerdict(
        { clock, store, outcomes, sessions },
        { session: 's', role: 'review', agent, task },
        config,
        report,
      );
    },
    credited: () =>
      [...outcomes.records.values()].map(({ model, hasPassed, cost }) => [model, hasPassed, cost.priced / 1e9]),
  };
}

test('each piece of work is credited to its author, with its cost, by its first verdict', async () => {
  const { call, write, review, credited } = await session();
  write('one');
  call('one', { outcome: 'cut' });
  call('one', { route: 'judge', model: 'judge' });
  await review('r1', 'REQUEST CHANGES');
  call('one'); // Its last words, after the handback.
  write('two', { model: 'big' });
  await review('r2', 'I ran out of time.');
  await review('r3', 'APPROVE');
  await review('whole', 'REQUEST CHANGES');
  expect(credited()).toEqual([
    ['flash', false, 3],
    ['big', true, 2],
  ]);
});

test.each([
  ['nobody wrote', () => {}],
  ['two models served the author', ({ call }) => [call('one'), call('one', { model: 'big' })]],
  ['two models wrote in turn', ({ write }) => [write('one'), write('two', { model: 'big' })]],
  ['two tasks ran side by side', ({ call }) => ['one', 'two', 'one', 'two'].map((agent) => call(agent))],
  ['a tier stood in for Claude', ({ write }) => write('main', { route: 'stand-in' })],
  ['Claude edited afterwards', ({ write, claudeEdits }) => [write('one'), claudeEdits()]],
  ['Claude edited first', ({ write, claudeEdits }) => [claudeEdits(), write('one')]],
  ['the work is of another session', ({ write }) => write('one', { session: 't' })],
  ['the work is hours old', ({ write }) => write('one', { startedAt: fakeRouter().clock.now() - 2 * 3_600_000 })],
])('nobody is credited when %s', async (_, work) => {
  const made = await session();
  work(made);
  await made.review('r', 'APPROVE');
  expect(made.credited()).toEqual([]);
});

test('a review that the author started does not count, and the next one does', async () => {
  const { write, review, credited } = await session();
  write('one');
  await review('friend', 'APPROVE', 'one');
  write('one');
  await review('r', 'REQUEST CHANGES');
  expect(credited()).toEqual([['flash', false, 4]]);
});

test.each([
  [true, 'REQUEST CHANGES', false],
  [false, 'APPROVE', false],
  [true, 'APPROVE', true],
])('checked work stays one task, which must pass both: %s, %s', async (hasPassed, report, isGood) => {
  const { write, review, outcomes, credited } = await session();
  write('run');
  await outcomes.record(outcomeOf({ id: 'check run flash', at: Infinity, model: 'flash', hasPassed }));
  await review('r', report);
  expect(credited()).toEqual([['flash', isGood, 0]]);
});

test("Claude's edits that a review has seen do not void the next piece of work", async () => {
  const { claudeEdits, write, review, credited } = await session();
  claudeEdits();
  await review('r1', 'REQUEST CHANGES');
  write('one');
  await review('r2', 'APPROVE');
  expect(credited()).toEqual([['flash', true, 2]]);
});
