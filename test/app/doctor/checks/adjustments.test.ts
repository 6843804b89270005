import { expect, test } from '@jest/globals';
import { machine, PRICE } from '../machine.js';

test.each([
  ['http://127.0.0.1:11434/v1', /hold 4096 -> .*context_window = 4096.*OLLAMA_CONTEXT_LENGTH=64000/],
  ['https://api.deepseek.com/v1', /hold 4096 -> (?!.*Ollama).*context_window = 4096/],
])('a window that was learned at %s is shown with its fix', async (base_url, said) => {
  const box = await machine({ coder: { price: PRICE, gatewayKeys: { base_url } } });
  const entry = { identity: 'coder', model: 'coder', gateway: 'coder', expiresAt: box.clock.now() + 1000 };
  await box.adjustmentStore.save({ ...entry, adjustments: { contextWindow: 4096 } });
  expect(await box.says('context window')).toMatch(said);
});
