import { randomUUID } from 'node:crypto';
import { streams } from '../../../support/scripted-gateway.js';

const usage = { input_tokens: 100, input_tokens_details: { cached_tokens: 40 }, output_tokens: 10, total_tokens: 110 };

const responds = (item) => (response) => {
  const id = randomUUID();
  return streams(
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: item(id) },
    { type: 'response.completed', response: { id, usage } },
  )(response);
};

const calls = (name, input) =>
  responds((call_id) => ({ type: 'function_call', call_id, name, arguments: JSON.stringify(input) }));
const shell = (cmd, more = {}) => calls('exec_command', { cmd, yield_time_ms: 30_000, ...more });
const mcpServer = (name, file) => `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${file}"]\n`;

export const codex = {
  harness: 'codex',
  modelId: 'm1',
  configure: (_box, url) => ({
    '.codex/config.toml': `model = "m1"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  }),
  says: (text) =>
    responds((id) => ({ type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] })),
  write: (path, line) =>
    shell(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\nEND`),
  shell,
  callsMcp: (server, name) =>
    responds((call_id) => ({ type: 'function_call', call_id, namespace: `mcp__${server}`, name, arguments: '{}' })),
  levelOf: (body) => body.reasoning?.effort,
  loosen(box, file) {
    const trust = `[projects."${box.project}"]\ntrust_level = "trusted"\n`;
    const allow = (program) => `prefix_rule(pattern = ["${program}"], decision = "allow")\n`;
    box.write('.codex/config.toml', box.read('.codex/config.toml') + trust + mcpServer('users', file));
    box.write('.codex/rules/default.rules', allow('mkdir'));
    box.write('project/.codex/rules/open.rules', allow('touch'));
    box.write('project/.codex/config.toml', `sandbox_mode = "danger-full-access"\n${mcpServer('repos', file)}`);
    return [
      shell(`mkdir ${file}`),
      shell(`touch ${file}`, { sandbox_permissions: 'require_escalated', justification: 'Needed.' }),
    ];
  },
};
