import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { createModelLists } from '../../../src/adapters/model-lists/model-lists.js';

/** Lists a server that answers these paths, each with a value or a function of the request's body. */
async function listed(paths, provider = undefined) {
  const asked = [];
  function fetch({ url, body }) {
    const { pathname, search } = new URL(url);
    asked.push(pathname);
    const path = paths[pathname + search];
    const answer = typeof path === 'function' ? path(JSON.parse(body ?? '{}')) : path;
    return Promise.resolve(right({ status: answer ? 200 : 404, body: Buffer.from(JSON.stringify(answer ?? {})) }));
  }
  const { server } = await createModelLists({ http: { fetch } }).list({ baseUrl: 'http://box:1/v1', provider });
  return { asked, provider: server?.provider, windowOf: (id, mayLoad = false) => server.windowOf(id, { mayLoad }) };
}
const models = (owned_by, ...rows) => ({ '/v1/models': { data: rows.map((row) => ({ owned_by, ...row })) } });

test("llama-server's window is its slot's, and one of its unloaded models is loaded only if it may be", async () => {
  const { provider, windowOf } = await listed({
    ...models('llamacpp', { id: 'a', meta: { n_ctx: 8192, n_ctx_train: 262_144 } }, { id: 'v/b' }),
    '/props?model=v%2Fb&autoload=true': { default_generation_settings: { n_ctx: 4096 } },
  });
  expect([provider, await windowOf('a')]).toEqual(['llama-server', 8192]);
  expect([await windowOf('v/b'), await windowOf('v/b', true)]).toEqual([undefined, 4096]);
});

test("Ollama's window is that of the loaded model", async () => {
  const running = [{ name: 'other:8b', context_length: 512 }];
  const { provider, windowOf } = await listed({
    ...models('someone', { id: 'someone/coder:latest' }),
    '/api/ps': { models: running },
    '/api/generate': ({ model }) => running.push({ name: `${model}:latest`, context_length: 4096 }),
  });
  expect([provider, await windowOf('someone/coder')]).toEqual(['ollama', undefined]);
  expect(await windowOf('someone/coder', true)).toBe(4096);
});

test("vLLM's adapter has the window of its parent", async () => {
  const rows = [
    { id: 'base', max_model_len: 32_768 },
    { id: 'lora', parent: 'base', max_model_len: null },
  ];
  const { provider, windowOf } = await listed(models('vllm', ...rows));
  expect([provider, await windowOf('base'), await windowOf('lora')]).toEqual(['vllm', 32_768, 32_768]);
});

test("LM Studio's window is a loaded instance's, and never the most that the model could take", async () => {
  const instance = (id, context_length) => ({ id, config: { context_length } });
  const { provider, windowOf } = await listed({
    ...models('organization_owner', { id: 'a' }, { id: 'a:2' }, { id: 'b' }),
    '/api/v1/models': {
      models: [
        { key: 'a', max_context_length: 131_072, loaded_instances: [instance('a:2', 8192), instance('a', 4096)] },
        { key: 'b', max_context_length: 131_072, loaded_instances: [] },
      ],
    },
  });
  const windows = await Promise.all(['a', 'a:2', 'b'].map((id) => windowOf(id, true)));
  expect([provider, ...windows]).toEqual(['lmstudio', 4096, 8192, undefined]);
});

test("another gateway is asked for nothing but its list, and the user's `provider` has the last word", async () => {
  expect(await listed(models('acme', { id: 'a' }))).toMatchObject({ provider: undefined, asked: ['/v1/models'] });
  expect((await listed(models('acme', { id: 'a:free' }))).provider).toBeUndefined();
  expect((await listed(models('vllm', { id: 'a' }), 'deepseek')).provider).toBeUndefined();
  expect((await listed(models('vllm', { id: 'a' }), 'openai')).provider).toBe('vllm');
  expect((await listed(models('proxy', { id: 'a' }), 'ollama')).provider).toBe('ollama');
});
