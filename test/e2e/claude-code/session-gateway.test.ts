import { expect, test } from '@jest/globals';
import { anthropic, REPLIES } from '../../adapters/dialects/frames.js';
import { anthropic as claudeSays } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { refuses, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const MIXED = `[native.gateways.claude]
auth = "session"
[models.sonnet]
gateway = "claude"
id = "claude-sonnet-4-6"
context_window = 200000
price = { input = 3, output = 15 }
[tiers.review]
simple = ["first", "sonnet"]
complex = ["sonnet", "first"]`;

test.each([
  ['an API key', {}, { 'x-api-key': 'dummy-claude-key' }],
  [
    'a login',
    { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy-claude-login' },
    { authorization: 'Bearer dummy-claude-login' },
  ],
])("Claude takes over another model's tool calls, on %s that only Claude is sent", async (_, login, credential) => {
  const box = sandbox();
  const { first, claude } = await configure(box, { first: {} }, MIXED);
  const input = JSON.stringify({ file_path: box.path('project/note.txt') });
  box.write('project/note.txt', 'a line of the note');
  first.script(streams(REPLIES.chat(['Reading.'], [input])), refuses(500, 'down'));
  const ownTurn = [
    ...anthropic.thinking(0, 'Again.', 'CLAUDE-SIGNED'),
    ...anthropic.call(1, 'toolu_own', 'Read', input),
  ];
  claude.script(streams(anthropic.start(), ownTurn, anthropic.end('tool_use')), claudeSays.says('All read.'));
  await box.sonata(['serve', '--daemon']);
  const env = await box.json(['env']);

  const { result } = await box.claude('Read the note.', {
    anthropicUrl: env.ANTHROPIC_BASE_URL,
    env: { ...env, ...login },
    args: ['--model', 'sonata-review-simple'],
  });

  expect(result.result).toBe('All read.');
  const { headers, body, raw } = claude.requests.at(-1);
  expect({ 'x-api-key': headers['x-api-key'], authorization: headers.authorization }).toEqual(credential);
  expect(headers['anthropic-beta'].includes('oauth-2025-04-20')).toBe('authorization' in credential);
  expect([headers['user-agent'], body.model]).toEqual([expect.stringMatching(/^claude-cli/), 'claude-sonnet-4-6']);
  expect(body.system.slice(0, 2).map(({ text }) => text)).toEqual([
    expect.stringMatching(/^x-anthropic-billing-header:/),
    expect.stringMatching(/^You are .*Claude/),
  ]);
  const blocks = body.messages.flatMap(({ content }) => content);
  const all = (type, field) => blocks.filter((block) => block.type === type).map((block) => block[field]);
  expect(all('thinking', 'signature')).toEqual(['CLAUDE-SIGNED']);
  expect(all('tool_use', 'id')).toEqual([expect.stringMatching(/^[\w-]+$/), 'toolu_own']);
  expect(all('tool_result', 'tool_use_id')).toEqual(all('tool_use', 'id'));
  expect(String(raw) + Object.keys(headers)).not.toMatch(/sonata:|x-sonata/);
  const { pricedUsd, coveredUsd } = (await box.json(['usage'])).total;
  expect([pricedUsd > 0, coveredUsd > 0]).toEqual(['x-api-key' in credential, 'authorization' in credential]);
  expect(JSON.stringify(first.requests.map(({ headers, body }) => [headers, body]))).not.toContain('dummy-claude');
});
