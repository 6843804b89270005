// What the guides' reader has: a project with a history, and providers. Models, prices and scores are invented.
import { http, HttpResponse } from 'msw';
import { anthropic, chat } from '../../adapters/dialects/frames.js';
import { ChatGpt, Copilot, stream } from '../../adapters/logins/providers.js';
import { offlineClaudeEnv, PROGRAMS } from '../../support/sandbox.js';
import { answersJson, sse, startGateway } from '../../support/scripted-gateway.js';
import { commitFiles } from '../../support/small-repository.js';
import { standInFor } from '../../support/stand-in-hosts.js';

const MODELS = [
  { id: 'acme/flash', input: 0.3, output: 1.2, score: 140 },
  { id: 'acme/pro', input: 2, output: 8, score: 152 },
];
export const KEY = 'sk-or-your-key';
const CLAUDE = 'claude-sonnet-4-6';
const FUNCTIONS = ['add', 'subtract', 'multiply'];
const HOSTS = `openrouter.ai models.dev epoch.ai api.anthropic.com auth.openai.com chatgpt.com github.com api.github.com
  api.individual.githubcopilot.com`.split(/\s+/);

const sourceOf = (name) => [`src/${name}.js`, `exports.${name} = () => '${name}';\n`];
const testOf = (name) => [`test/${name}.js`, `require('../src/${name}.js').${name}();\n`];

/** Writes the file that its task asks for, and reports. In a trial the cheap model only claims to. */
function modelFrames({ model, messages, tools = [] }, project) {
  const task = JSON.stringify(messages);
  const isSample = !tools.some((tool) => tool.function.name === 'Write');
  const usage = isSample ? undefined : { prompt_tokens: 20_000, completion_tokens: 500 };
  const calls = (name, input) => [chat.call(0, 'call', name, JSON.stringify(input)), ...chat.end('tool_calls', usage)];
  const says = (text) => [chat.text(text), ...chat.end('stop', usage)];
  const result = messages.findLast(({ role }) => role === 'tool');
  if (result) return says(isSample ? result.content : 'Done.');
  if (isSample) return tools.length > 0 ? calls(tools[0].function.name, { name: 'test' }) : says('Hello.');
  const name = /## Task.*?Add the function (\w+)/.exec(task)?.[1];
  if (name && model === 'acme/flash') return says('Done.');
  const [file_path, content] = name ? sourceOf(name) : [`${project}/src/verbose.js`, '// --verbose\n'];
  return calls('Write', { file_path, content });
}

/** Hands the task to the agent that the prompt names. */
function claudeFrames({ messages }) {
  const asked = JSON.stringify(messages);
  const subagent_type = /Have ([\w-]+) add/.exec(asked)?.[1];
  if (!subagent_type || asked.includes('"tool_result"'))
    return [anthropic.start(), ...anthropic.text(0, 'The flag is in place.'), ...anthropic.end()];
  const task = { subagent_type, description: 'Add a flag', prompt: 'Add a --verbose flag.', run_in_background: false };
  return [
    anthropic.start(),
    ...anthropic.call(0, 'toolu_1', 'Agent', JSON.stringify(task)),
    ...anthropic.end('tool_use'),
  ];
}

const SSE = { 'content-type': 'text/event-stream' };

function hostedProviders(box) {
  const listed = MODELS.map(({ id, input, output }) => ({
    id,
    context_length: 200_000,
    pricing: { prompt: String(input / 1e6), completion: String(output / 1e6) },
  }));
  const catalog = MODELS.map(({ id, input, output }) => [id, { tool_call: true, cost: { input, output } }]);
  const scores = MODELS.map(({ id, score }) => `${id.split('/')[1]},${score}`);
  const withKey = (answer) => (call) =>
    call.request.headers.get('authorization') === `Bearer ${KEY}`
      ? answer(call)
      : HttpResponse.json({ error: { message: 'User not found.' } }, { status: 401 });
  const [chatGpt, copilot] = [new ChatGpt(), new Copilot()];
  chatGpt.polls = 2;
  copilot.polls = copilot.polls.slice(-1);
  return [
    http.get('https://models.dev/api.json', () =>
      HttpResponse.json({
        openrouter: { models: Object.fromEntries(catalog) },
        anthropic: { models: { [CLAUDE]: { cost: { input: 3, output: 15 } } } },
      }),
    ),
    http.get('https://epoch.ai/data/eci_scores.csv', () => HttpResponse.text(['Model,eci', ...scores].join('\n'))),
    http.get('https://openrouter.ai/api/v1/models', () => HttpResponse.json({ data: listed })),
    http.get(
      'https://openrouter.ai/api/v1/key',
      withKey(() => HttpResponse.json({ data: {} })),
    ),
    http.post(
      'https://openrouter.ai/api/v1/chat/completions',
      withKey(async ({ request }) => stream(modelFrames(await request.json(), box.project), SSE)),
    ),
    http.post('https://api.anthropic.com/v1/messages', async ({ request }) =>
      stream(claudeFrames(await request.json()), SSE),
    ),
    ...chatGpt.handlers,
    ...copilot.handlers,
  ];
}

async function startOllama(box) {
  const ollama = await startGateway((response, { url, body }) =>
    url === '/v1/chat/completions'
      ? response.writeHead(200, SSE).end(modelFrames(body, box.project).map(sse).join(''))
      : answersJson(200, {})(response),
  );
  box.defer(ollama.close);
  ollama.serve('/v1/models', { data: [{ id: 'qwen3-coder:30b' }] });
  ollama.serve('/api/ps', { models: [{ name: 'qwen3-coder:30b', context_length: 64_000 }] });
  return ollama;
}

/** Makes `box` the reader's machine, and gives the URL that stands for Ollama's. */
export async function furnish(box) {
  commitFiles(box.project, 'Begin', { 'test.sh': 'for file in test/*.js; do node "$file" || exit 1; done\n' });
  for (const name of FUNCTIONS)
    commitFiles(box.project, `Add the function ${name}`, Object.fromEntries([sourceOf(name), testOf(name)]));
  box.write('.gitconfig', '[user]\nname = test\nemail = test@example.com\n');

  // A session that sonata did not route reaches this, and fails.
  const unrouted = await startGateway(answersJson(400, { error: { message: 'The session is not routed.' } }));
  box.defer(unrouted.close);
  const defaults = { ...offlineClaudeEnv(unrouted.url), ANTHROPIC_MODEL: CLAUDE };
  const variables = Object.entries(defaults).map(([name, value]) => `${name}="\${${name}-${value}}"`);
  box.write('bin/claude', `#!/bin/sh\n${variables.join(' ')} exec "${PROGRAMS}/claude" "$@"\n`, 0o755);

  Object.assign(box.env, await standInFor(box, HOSTS, hostedProviders(box)), { SONATA_OFFLINE: '0' });
  return (await startOllama(box)).url;
}
