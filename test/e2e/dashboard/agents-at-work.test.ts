import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { interactiveClaude } from '../../support/interactive-claude.js';
import { anthropic, chat } from '../../support/replies.js';
import { prepared, task } from '../claude-code/session.js';
import { openPage } from './browser.js';

const WAITS = 'while [ -e hold ]; do sleep 0.1; done';

const ENDINGS = {
  finishes: ({ box }) => box.exec('rm', ['hold']),
  'is interrupted': ({ client }) => client.press('\x1b'),
  'loses its client': ({ box }) => {
    const record = readdirSync(`${box.state}/sessions`).find((name) => name.endsWith('.json'));
    process.kill(JSON.parse(box.read(`${box.state}/sessions/${record}`)).client.pid, 'SIGKILL');
  },
};

test.each(Object.keys(ENDINGS))('an agent shows as running a tool until it %s', async (ending) => {
  const { box, first, claude } = await prepared();
  await box.sonata(['statusline', 'on']);
  box.write('project/hold', '');
  box.write('project/wait.sh', WAITS);
  first.script(chat.calls('Bash', { command: 'exec sh wait.sh' }), chat.says('Waited.'));
  claude.script((response, request) => {
    const isFirstTurn = request.body.tools?.length > 0 && first.requests.length === 0;
    return (isFirstTurn ? anthropic.calls('Agent', task('code-simple')) : anthropic.says('Done.'))(response, request);
  });
  const client = await interactiveClaude(box, {
    anthropicUrl: claude.url,
    args: ['--permission-mode', 'default', '--allowedTools', 'Bash,Agent'],
    env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' },
  });
  await client.say('Delegate.');
  const { sees, card } = await openPage(box);
  await sees('running a tool');
  await client.shows('sonata first');

  await ENDINGS[ending]({ box, client });
  await eventually(async () => !/running a tool|in flight|at work/.test(await card('Sessions')));
  expect(await card('Sessions')).toMatch(/code-simple[^]* ago/);
});
