import { expect, test } from '@jest/globals';
import { anthropic, chat } from '../support/replies.js';
import { configure } from '../support/routed.js';
import { streams } from '../support/scripted-gateway.js';
import { sandbox } from '../support/use-sandbox.js';
import { delegate, lastSeenBy, task } from './claude-code/session.js';

async function routedProject(models, toml = '') {
  const box = sandbox();
  const setup = await configure(box, models, toml);
  await box.sonata(['sync']);
  await box.sonata(['route', 'on']);
  return { box, ...setup };
}

test('an agent that outgrows its window is compacted, and goes on', async () => {
  const window = 60_000;
  const world = await routedProject({ first: { window }, second: { window } });
  const { box, first, second, claude } = world;
  // The client is left to believe in a far larger window, so that only the router's refusal can compact the agent.
  const settings = 'project/.claude/settings.local.json';
  box.write(settings, box.read(settings).replace(`"${window}"`, '"900000"'));
  let reads = 0;
  first.script((response, { raw }) => {
    const usage = { prompt_tokens: Math.round(raw.length / 3.6) };
    if (raw.includes('SUMMARY-OF-THE-WORK')) return chat.says('Finished after compaction.', usage)(response);
    if (raw.includes('create a detailed summary'))
      return chat.says('<summary>SUMMARY-OF-THE-WORK</summary>', usage)(response);
    box.write(`project/${++reads}.txt`, `line of file ${reads} with some words in it\n`.repeat(400));
    return chat.calls('Read', { file_path: `${box.project}/${reads}.txt` }, usage)(response);
  });

  await delegate(world, 'code-simple');
  expect(lastSeenBy(claude)).toContain('Finished after compaction.');
  expect((await box.json(['status'])).refused).toMatchObject([
    { status: 400, message: expect.stringContaining('prompt is too long') },
  ]);
  expect(Math.max(...first.requests.map(({ raw }) => raw.length / 3.6))).toBeLessThan(window);
  expect(second.requests).toEqual([]);
});

test('an agent whose server cuts its prompt is compacted, and never acts on the cut one', async () => {
  const world = await routedProject();
  const { box, first, second, claude } = world;
  const window = 32_768;
  let reads = 0;
  const cutting = (response, { raw }) => {
    const usage = { prompt_tokens: Math.min(window, Math.round(raw.length / 3.6)) };
    if (raw.includes('SUMMARY-OF-THE-WORK')) return chat.says('Finished after compaction.', usage)(response);
    if (raw.includes('create a detailed summary'))
      return chat.says('<summary>SUMMARY-OF-THE-WORK</summary>', usage)(response);
    if (usage.prompt_tokens === window) return chat.says('What was my task?', usage)(response);
    box.write(`project/${++reads}.txt`, `line of file ${reads} with some words in it\n`.repeat(400));
    return chat.calls('Read', { file_path: `${box.project}/${reads}.txt` }, usage)(response);
  };
  for (const gateway of [first, second]) gateway.script(cutting);

  await delegate(world, 'code-simple');
  expect(lastSeenBy(claude)).toContain('Finished after compaction.');
  expect((await box.json(['status'])).refused.at(0).message).toContain('OLLAMA_CONTEXT_LENGTH');
});

test("WebSearch on a model with no search gets Claude's real results", async () => {
  const world = await routedProject();
  const { first, claude } = world;
  first.script(chat.calls('WebSearch', { query: 'release notes' }), chat.says('Searched.'));
  const results = [
    { type: 'web_search_result', title: 'Notes', url: 'https://notes.example/v2', encrypted_content: 'x' },
  ];
  const searches = streams(
    {
      type: 'message_start',
      message: {
        id: 'msg_search',
        type: 'message',
        role: 'assistant',
        model: 'scripted',
        content: [],
        usage: { input_tokens: 1, output_tokens: 1 },
      },
    },
    {
      type: 'content_block_start',
      index: 0,
      content_block: { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: results },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  );
  claude.script(anthropic.calls('Agent', task('code-simple')), searches, anthropic.says('Done.'));
  await world.box.claude('Delegate.', { anthropicUrl: claude.url, args: ['--allowedTools', 'WebSearch'] });

  const [main, search] = claude.requests.map(({ body }) => body);
  expect(search).toMatchObject({ model: main.model, tools: [{ name: 'web_search' }] });
  expect(first.requests).toHaveLength(2);
  expect(lastSeenBy(first)).toContain('https://notes.example/v2');
});

test("a nested agent's cost shows under its parent's task, and counts against that task's cap", async () => {
  const dollar = { model: 'price = { input = 0, output = 1000 }' };
  const world = await routedProject({ first: dollar, second: dollar }, '[budget]\ntask_usd = 3');
  const { box, first, second, claude } = world;
  second.script(chat.calls('Agent', task('code-simple'), { completion_tokens: 1000 }));
  first.script(chat.says('Did my part.', { completion_tokens: 2000 }));

  await delegate(world, 'code-complex');
  expect((await box.json(['usage', '--by', 'task'])).rows).toMatchObject([
    { agent: 'code-complex', pricedUsd: 3, children: [{ agent: 'code-simple', pricedUsd: 2, children: [] }] },
  ]);
  expect(lastSeenBy(claude)).toContain('task_usd = $3.00');
});
