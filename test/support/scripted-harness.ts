// A declared harness whose model ids are shell scripts, for tests of what happens around a harness.
import { liveProcesses } from '../../src/adapters/processes/process-table.js';
import { sandbox } from './use-sandbox.js';

const AGENT = String.raw`
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const sessionId = 's';

async function prompt({ prompt: [{ text: PROMPT }] }) {
  const script = process.env.HOME + '/scripts/' + process.argv[2];
  const child = spawn('sh', [script], { env: { ...process.env, PROMPT }, stdio: ['ignore', 'pipe', 'ignore'] });
  const [said] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: said } };
  send({ method: 'session/update', params: { sessionId, update } });
  return { stopReason: 'end_turn' };
}

const methods = { initialize: () => ({ protocolVersion: 1 }), 'session/new': () => ({ sessionId }), 'session/prompt': prompt };
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'session/cancel') process.exit();
  else Promise.resolve(methods[method]?.(params) ?? {}).then((result) => send({ id, result }));
}
`;

export const FULL = ['--permission-mode', 'bypassPermissions'];

/** Each script is a model that runs it, and reports what it printed. They form every tier, in order. */
export function scripted(scripts, toml = '', box = sandbox()) {
  const keys = JSON.stringify(Object.keys(scripts));
  box.write('agent.mjs', AGENT);
  for (const [key, script] of Object.entries(scripts)) box.write(`scripts/${key}`, script);
  box.write(
    box.machineConfig,
    `${toml}
[harnesses.scripted]
protocol = "acp"
command = ${JSON.stringify([process.execPath, box.path('agent.mjs'), '{model}'])}
${Object.keys(scripts)
  .map((key) => `[models.${key}]\nharness = "scripted"\nid = "${key}"`)
  .join('\n')}
[tiers.code]
simple = ${keys}
complex = ${keys}
`,
  );
  box.defer(async () => {
    if (!box.exists(`${box.state}/runs`)) return;
    for (const { id, endedAt } of await box.json(['runs', '--global'])) if (!endedAt) await box.run(['cancel', id]);
  });
  return box;
}

export const isAlive = (pid) => liveProcesses(Number(pid)).length > 0;
