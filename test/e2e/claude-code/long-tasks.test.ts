import { expect, test } from '@jest/globals';
import { anthropic, chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, lastSeenBy, task } from './session.js';

/** A routed machine whose models hold 32K. Each file is about 3,500 tokens. `nextReply` answers all but summaries. */
async function withSmallModels(nextReply) {
  const box = sandbox();
  const setup = await configure(box, { first: { window: 32_768 }, second: { window: 32_768 } });
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  const reads = (name) => {
    box.write(`project/${name}`, `A line of ${name}, with more words to fill it up a bit.\n`.repeat(200));
    return chat.calls('Read', { file_path: box.path(`project/${name}`) });
  };
  const count = { turns: 0, summaries: 0 };
  const reply = (response, seen) => {
    if (!seen.raw.includes('create a detailed summary')) return nextReply(count.turns++, reads, seen)(response);
    count.summaries += 1;
    return chat.says('<summary>Some files were read.</summary>')(response);
  };
  for (const gateway of [setup.first, setup.second]) gateway.script(reply);
  return { box, ...setup, count };
}

const readsTwelve = (turn, reads) => (turn < 12 ? reads(`f${turn}.txt`) : chat.says('All were read.'));

test('an agent of a small tier is compacted, and finishes', async () => {
  const setup = await withSmallModels(readsTwelve);
  await delegate(setup, 'code-simple');
  expect(lastSeenBy(setup.claude)).toContain('All were read.');
  expect(setup.count.summaries).toBeGreaterThan(0);
});

test('so is a run on the claude harness', async () => {
  const { box, count } = await withSmallModels(readsTwelve);
  expect(await box.sonata(['dispatch', '--model', 'first', '--role', 'review', 'Read.'])).toContain('All were read.');
  expect(count.summaries).toBeGreaterThan(0);
});

test('an agent that repeats itself through compactions is ended, and its parent is told why and can resume it', async () => {
  const setup = await withSmallModels((_, reads, { raw }) =>
    raw.includes('Just report.') ? chat.says('Resumed.') : reads('same.txt'),
  );
  const { box, claude, second, count } = setup;
  const resume = (response, { raw }) =>
    anthropic.calls('SendMessage', { to: /to: '(\w+)'/.exec(raw)[1], summary: 'Go on', message: 'Just report.' })(
      response,
    );
  claude.script(anthropic.calls('Agent', task('code-simple')), resume, anthropic.says('Done.'));
  await box.claude('Delegate.', { anthropicUrl: claude.url });
  expect(String(claude.requests[1].raw)).toContain('repeated the same calls (Read) with the same results');
  expect([count.summaries > 0, second.requests.length > 0]).toEqual([true, true]);
  expect(lastSeenBy(claude)).toContain('Resumed.');
});
