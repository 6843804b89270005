// The real llama-server on loopback, serving a model that follows a script.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, ROOT } from './sandbox.js';
import { tinyModel } from './tiny-model.js';

/** Where set-up puts the pinned build, or a link to the user's own. */
const PROGRAM = join(ROOT, 'fixtures', 'programs', 'node_modules', '.llama', 'bin', 'llama-server');

/** llama-server works out from this how the model writes a call. Like gpt-oss's, it states the effort. */
const TEMPLATE = `
{%- if reasoning_effort %}Effort: {{ reasoning_effort }}.{% endif %}
{%- for tool in tools or [] %}<tool>{{ tool | tojson }}</tool>{% endfor %}
{%- for message in messages %}
  {{- '<' + message.role + '>' + (message.content or '') }}
  {%- for call in message.tool_calls or [] %}
    {{- '<call>{"name":"' + call.function.name + '","arguments":' }}{{ call.function.arguments | tojson }}{{ '}</call>' }}
  {%- endfor %}
  {{- '</s>' }}
{%- endfor %}
{%- if add_generation_prompt %}<assistant>{% endif %}`;

export const call = (name, input) => `<call>${JSON.stringify({ name, arguments: input })}</call>`;

/** Serves `steps` as the model `tiny`, until the sandbox is disposed of. Resolves to the base URL. */
export async function startLlamaServer(box, steps, flags) {
  box.write('tiny.gguf', tinyModel(steps, TEMPLATE));
  const port = await freePort();
  const args = ['--model', box.path('tiny.gguf'), '--alias', 'tiny', '--host', '127.0.0.1', '--port', port];
  const { child } = box.spawn(PROGRAM, [...args, '--jinja', '--offline', '--threads', 1, ...flags].map(String));
  let log = '';
  for (const output of [child.stdout, child.stderr]) output.on('data', (text) => (log += text));
  const url = `http://127.0.0.1:${port}/v1`;
  // It answers 503 until the model is loaded.
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`llama-server did not start:\n${log}`);
    await sleep(20);
  }
  return url;
}
