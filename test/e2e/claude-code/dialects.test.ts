import { expect, test } from '@jest/globals';
import { REPLIES } from '../../adapters/dialects/frames.js';
import { anthropic as claude } from '../../support/replies.js';
import { freePort } from '../../support/sandbox.js';
import { startGateway, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

test.each([
  ['chat', 'openrouter', ''],
  ['anthropic', 'anthropic', ''],
  ['responses', 'openai', 'api = "responses"'],
  ['gemini', 'gemini', ''],
])('%s: Claude Code loads a tool, runs a call and hands the sealed state back', async (dialect, provider, api) => {
  const box = sandbox();
  const file_path = box.path('project/note.txt');
  const reply = REPLIES[dialect];
  const gateway = await startGateway(
    streams(reply([], ['{"query":"select:WebFetch","max_results":1}'], 'ToolSearch')),
    streams(reply(['Reading.'], [JSON.stringify({ file_path, pages: '' })])),
    streams(reply(['All read.'], [])),
  );
  const passthrough = await startGateway(claude.says('Not the foreign model.'));
  box.defer(gateway.close);
  box.defer(passthrough.close);
  box.write(file_path, 'a line of the note');
  box.write(
    box.machineConfig,
    `schema_version = 2
[native]
passthrough_url = "${passthrough.url}"
[native.ports]
router = ${await freePort()}
[native.gateways.foreign]
base_url = "${gateway.url}/v1?team=a"
headers = { X-Team = "payments" }
body = { top_k = 20 }
api_key_command = ["echo", "printed-key"]
provider = "${provider}"
[models.foreign]
gateway = "foreign"
id = "model"
context_window = 200000
${api}
`,
  );
  await box.sonata(['serve', '--daemon']);
  const env = await box.json(['env']);

  const { result } = await box.claude('Read the note.', {
    anthropicUrl: env.ANTHROPIC_BASE_URL,
    env,
    args: ['--model', 'foreign'],
  });

  expect([result.result, gateway.requests.length]).toEqual(['All read.', 3]);
  const { url, headers, body } = gateway.requests[2];
  expect([url.endsWith('team=a'), headers['x-team'], body.top_k]).toEqual([true, 'payments', 20]);
  expect(Object.values(headers).join()).toContain('printed-key');
  const last = String(gateway.requests[2].raw);
  expect(last.match(/"SEALED"/g)).toHaveLength(2);
  expect(last).toMatch(/"name":"WebFetch".*WebFetch is now loaded.*a line of the note/);
  expect(last).not.toMatch(/sonata:|billing-header|device_id|defer_loading/);
});
