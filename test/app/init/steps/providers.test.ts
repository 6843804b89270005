import { describe, expect, test } from '@jest/globals';
import { readModelsDev } from '../../../../src/adapters/catalog/models-dev.js';
import { ACME, CONFIG, workshop } from '../workshop.js';

const MACHINE = '.config/sonata/sonata.toml';
const NOVA = 'https://api.nova.example/v1';
const COMPATIBLE = '@ai-sdk/openai-compatible';

/** A workshop whose catalog has the provider `nova`, as models.dev would describe it. */
function withNova(provider, files = {}, env = {}) {
  const shop = workshop(files, env);
  const data = { nova: { npm: COMPATIBLE, api: NOVA, env: ['NOVA_API_KEY'], models: { m: {} }, ...provider } };
  const [nova] = readModelsDev(data);
  const providers = new Map([['nova', { ...nova, models: new Map([['m', nova.models[0]]]) }]]);
  shop.catalog.models = async () => ({ fetchedAt: 0, providers });
  shop.modelLists.serve(NOVA, [{ id: 'm' }]);
  return shop;
}

describe('a provider in the catalog', () => {
  test('is named without a URL, takes its key from its variable, and is trusted under that name alone', async () => {
    const env = { NOVA_REGION: 'west', OPENAI_API_KEY: 'openai-key', NOVA_API_KEY: 'nova-key' };
    const shop = withNova({ npm: '@ai-sdk/anthropic', env: Object.keys(env) }, {}, env);
    await shop.init({ providers: ['Nova'] });
    expect(shop.config().native.gateways.nova).toMatchObject({ base_url: NOVA, provider: 'anthropic' });
    expect([...(await shop.credentials.keys()).right]).toEqual([['nova', ['nova-key']]]);
    expect([...(await shop.credentials.trust()).right.origins]).toEqual([['nova', ['https://api.nova.example']]]);
  });

  test('is picked in a terminal, and speaks Responses if the catalog says so', async () => {
    const shop = withNova({ npm: '@ai-sdk/openai' });
    shop.prompts.answer('Which provider', 'models.dev').answer('Its id', 'novo', 'nova');
    await shop.init({ yes: false });
    expect(shop.prompts.asked.map(({ question }) => question).join()).toContain('Did you mean "nova"?');
    expect(shop.config().models.m.api).toBe('responses');
  });

  test("lends neither trust nor key to a project's gateway of the same name", async () => {
    const files = { [CONFIG]: `[native.gateways.nova]\nbase_url = "${ACME}"\n` };
    const shop = withNova({}, files, { NOVA_API_KEY: 'nova-key' });
    await shop.init({ providers: ['nova'] });
    expect([shop.modelLists.requests, (await shop.credentials.trust()).right.origins.size]).toEqual([[], 0]);
  });

  test.each([
    [{ api: 'https://${NOVA_ACCOUNT}.nova.example/v1' }, /Fill in \$\{NOVA_ACCOUNT\}, and give it as nova=https/],
    [{ npm: '@ai-sdk/amazon-bedrock', api: undefined }, /speaks none of sonata's dialects/],
    [{ npm: '@ai-sdk/azure', api: undefined }, /Give yours as nova=<url>/],
    [{ api: 'http://api.nova.example/v1' }, /no https URL/],
  ])('%j is refused with what to do', async (provider, message) => {
    expect((await withNova(provider).init({ providers: ['nova'] })).message).toMatch(message);
  });
});

describe("a gateway's extras", () => {
  const LINES = `[native.gateways.acme]
base_url = "${ACME}?code=hunter2"
headers = { "X-Pass" = "hunter2" }
body = { provider = { zdr = true } }
api_key_command = ["echo", "printed-key"]
`;

  test.each(['machine', 'project'])("list its models in the %s's init, and stay where they are", async (scope) => {
    const shop = workshop({ [MACHINE]: LINES });
    const summary = await shop.init({ scope, providers: ['acme'] });
    expect(shop.modelLists.requests).toMatchObject([
      { key: 'printed-key', extras: { query: 'code=hunter2', headers: { 'x-pass': 'hunter2' } } },
    ]);
    expect(shop.box.read(MACHINE)).toContain(LINES);
    expect(JSON.stringify([summary, shop.snapshot(shop.box.project)])).not.toMatch(/hunter2|printed-key/);
    expect((await shop.credentials.keys()).right.size).toBe(0);
  });

  test('do not move to another host', async () => {
    const shop = workshop({ [MACHINE]: LINES });
    const { message } = await shop.init({ scope: 'machine', providers: ['acme=https://other.example/v1'] });
    expect(message).toContain('belong to https://gateway.acme.example');
  });

  test('keep the query of a pasted endpoint', async () => {
    const shop = workshop();
    await shop.init({ providers: [`acme=${ACME}/chat/completions?api-version=1`] });
    expect(shop.config().native.gateways.acme.base_url).toBe(`${ACME}?api-version=1`);
  });
});
