import { expect, test } from '@jest/globals';
import { machine, PRICE } from '../machine.js';

const URL = 'http://127.0.0.1:8080/v1';

async function serving(served, written, provider = undefined) {
  const gatewayKeys = { base_url: URL, ...(provider && { provider }) };
  const box = await machine({ coder: { price: PRICE, context_window: written, gatewayKeys } });
  box.modelLists.serveLocally(URL, provider ?? 'llama-server', { coder: served });
  return box;
}

test.each([
  [
    4096,
    128_000,
    /^FAIL .*4096 tokens, and the config has 128000.*context_window = 4096.*OLLAMA_CONTEXT_LENGTH=128000/,
  ],
  [4096, 4096, /^note .*too small for an agent -> .*OLLAMA_CONTEXT_LENGTH=64000/],
  [131_072, 4096, /^note .*the config has 4096.*context_window = 131072/],
  [131_072, 100_000, /^ok Ollama serves coder with a window of 131072 tokens$/],
])('a served window of %d, and a written one of %d', async (served, written, said) => {
  const box = await serving(served, written, 'ollama');
  box.modelLists.loaded.push('coder');
  expect(await box.says('local server')).toMatch(said);
});

test('only --live loads a model', async () => {
  const box = await serving(4096, 128_000, 'ollama');
  expect(await box.says('local server')).toMatch(/^note .*unchecked/);
  expect(await box.says('local server', true)).toMatch(/^FAIL/);
});

test('llama-server needs its provider line', async () => {
  expect(await (await serving(131_072, 131_072)).says('local server')).toContain('provider = "llama-server"');
});

test('a local server that is down is a note, and a hosted gateway is not asked', async () => {
  const box = await machine({ far: {}, near: { gatewayKeys: { base_url: URL, provider: 'vllm' } } });
  expect(await box.says('local server')).toMatch(/^note near did not list.*Start vLLM/);
  expect(box.modelLists.requests.map(({ baseUrl }) => baseUrl)).toEqual([URL]);
});
