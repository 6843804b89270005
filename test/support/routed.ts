// A sandbox with a machine config, scripted gateways and a stand-in for Anthropic.
import { once } from 'node:events';
import { anthropic } from './replies.js';
import { BIN, freePort } from './sandbox.js';
import { startGateway } from './scripted-gateway.js';

export const TASK = { role: 'user', content: 'Fix the failing test.' };

/** The tables of a gateway with one model, both called `name`. */
export const modelTables = (name, url, { gateway = '', model = '', window = 128_000 } = {}) => `
[native.gateways.${name}]
base_url = "${url}/v1"
${gateway}

[models.${name}]
gateway = "${name}"
id = "${name}-model"
context_window = ${window}
${model}
`;

/**
 * Writes a machine config in which `code-simple` ranks `models` in order and `code-complex` in reverse. Each model
 * has a gateway of its own, returned under its name; `claude` is where Claude's own traffic goes. Starts no router.
 */
export async function configure(box, models = { first: {}, second: {} }, toml = '') {
  const names = Object.keys(models);
  const [port, claude] = [await freePort(), await startGateway(anthropic.says('From Claude.'))];
  const gateways = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await startGateway()])));
  for (const name of names) gateways[name].serve('/v1/models', { data: [{ id: `${name}-model` }] });
  for (const gateway of [claude, ...Object.values(gateways)]) box.defer(gateway.close);
  box.write(
    box.machineConfig,
    `[native]
passthrough_url = "${claude.url}"
ports.router = ${port}
${names.map((name) => modelTables(name, gateways[name].url, models[name])).join('')}
[tiers.code]
simple = ${JSON.stringify(names)}
complex = ${JSON.stringify(names.toReversed())}
${toml}
`,
  );
  return { ...gateways, claude, port, url: `http://127.0.0.1:${port}` };
}

/** Runs `sonata serve` in the foreground until the sandbox is disposed of. `crash` kills it outright. */
export async function serve(box, options = {}) {
  const { child, closed } = box.spawn(process.execPath, [BIN, 'serve'], options);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  while (!log.includes('is serving')) {
    await Promise.race([once(child.stderr, 'data'), closed]);
    if ((child.exitCode ?? child.signalCode) !== null) throw new Error(`the router did not start: ${log}`);
  }
  return { child, closed, log: () => log, crash: () => child.kill('SIGKILL') && closed };
}

/** The headers by which a client in `directory` is known to the router. */
export function routerHeaders(box, directory = box.project) {
  const { token } = JSON.parse(box.read(`${box.state}/token.json`));
  return { 'x-sonata-token': token, 'x-sonata-project': encodeURIComponent(directory) };
}

export const asAgent = (agent, parent = undefined) => ({
  'x-claude-code-session-id': 'session-1',
  'x-claude-code-agent-id': agent,
  ...(parent && { 'x-claude-code-parent-agent-id': parent }),
});

/** A configured sandbox with a running router. `ask` sends one non-streaming Messages request. */
export async function routed(box, models = undefined, toml = '') {
  const setup = await configure(box, models, toml);
  const router = await serve(box);
  const headers = routerHeaders(box);
  const post = (fields = {}, extraHeaders = {}, { path = '/v1/messages', signal = undefined } = {}) =>
    fetch(setup.url + path, {
      method: 'POST',
      signal,
      headers: { ...headers, 'x-api-key': 'dummy-claude-key', connection: 'close', ...extraHeaders },
      body: JSON.stringify({ model: 'sonata-code-simple', max_tokens: 1000, messages: [TASK], ...fields }),
    });
  async function ask(...request) {
    const response = await post(...request);
    const body = await response.json();
    const text = body.content?.map((block) => block.text ?? '').join('');
    return { status: response.status, headers: response.headers, body, text, error: body.error?.message };
  }
  return { ...setup, box, router, headers, post, ask };
}
