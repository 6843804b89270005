import { expect, test } from '@jest/globals';
import { REPLIES } from './frames.js';
import { ask, sent } from './harness.js';

const moonshot = (modelId) => ({ baseUrl: 'https://api.moonshot.ai/v1', modelId });
const zai = (modelId) => ({ baseUrl: 'https://api.z.ai/api/paas/v4', modelId });
const google = (modelId) => ({ dialect: 'gemini', provider: 'gemini', modelId });
const KEPT = { thinking: { type: 'enabled', clear_thinking: false } };
const thinkingConfig = (config) => ({ thinkingConfig: { includeThoughts: true, ...config } });

test.each([
  [{}, 'max', 'max', { reasoning_effort: 'max' }],
  [{}, undefined, undefined, {}],
  [{ provider: 'openai' }, 'minimal', 'minimal', { reasoning_effort: 'minimal' }],
  [{ provider: 'openai', facts: { levels: ['low', 'xhigh'] } }, 'max', 'xhigh', { reasoning_effort: 'xhigh' }],
  [{ facts: { reasons: false } }, 'high', undefined, {}],
  [{ provider: 'deepseek' }, 'medium', 'high', { reasoning_effort: 'high' }],
  [{ provider: 'deepseek' }, 'xhigh', 'max', { reasoning_effort: 'max' }],
  [{ provider: 'deepseek' }, 'none', 'none', { thinking: { type: 'disabled' } }],
  [moonshot('kimi-k3'), 'none', 'low', { reasoning_effort: 'low' }],
  [moonshot('kimi-k2.6'), 'low', 'high', { thinking: { type: 'enabled' } }],
  [zai('glm-4.7'), 'low', 'high', KEPT],
  [zai('glm-4.7'), undefined, undefined, KEPT],
  [{ ...zai('glm-4-32b'), facts: { reasons: false } }, undefined, undefined, {}],
  [zai('glm-5.1'), 'none', 'none', { thinking: { type: 'disabled' } }],
  [zai('glm-5.2'), 'none', 'none', { thinking: { type: 'disabled' } }],
  [zai('glm-5.2'), 'max', 'max', { reasoning_effort: 'max', ...KEPT }],
  [zai('glm-5.3'), 'none', 'low', { reasoning_effort: 'low', ...KEPT }],
  [zai('glm-5.3'), 'medium', 'high', { reasoning_effort: 'high', ...KEPT }],
  [{ provider: 'mistral', modelId: 'mistral-small' }, 'low', 'high', { reasoning_effort: 'high' }],
  [{ provider: 'mistral', modelId: 'mistral-large-4' }, 'low', 'low', { reasoning_effort: 'low' }],
  [{ provider: 'groq' }, 'none', 'low', { reasoning_effort: 'low' }],
  [{ provider: 'groq', modelId: 'qwen/qwen3' }, 'none', 'none', { reasoning_effort: 'none' }],
  [{ provider: 'groq', modelId: 'qwen/qwen3-32b' }, 'high', undefined, {}],
  [{ provider: 'groq', modelId: 'qwen/qwen3.8-27b' }, 'max', 'high', { reasoning_effort: 'high' }],
  [{ provider: 'openrouter' }, 'xhigh', 'xhigh', { reasoning: { effort: 'xhigh' } }],
  [{ dialect: 'anthropic' }, 'minimal', 'low', { output_config: { effort: 'low' } }],
  [{ dialect: 'responses' }, 'high', 'high', { reasoning: { effort: 'high', summary: 'auto' } }],
  [google('gemini-3.1-pro'), 'max', 'high', thinkingConfig({ thinkingLevel: 'HIGH' })],
  [google('gemini-3-flash'), 'none', 'minimal', thinkingConfig({ thinkingLevel: 'MINIMAL' })],
  [google('gemini-3.6-flash'), 'minimal', 'minimal', thinkingConfig({ thinkingLevel: 'MINIMAL' })],
  [google('gemini-3.7-flash'), 'minimal', 'low', thinkingConfig({ thinkingLevel: 'LOW' })],
  [google('gemini-2.5-pro'), 'high', 'high', thinkingConfig({ thinkingBudget: 32_768 })],
  [google('gemini-2.5-flash'), 'none', 'none', thinkingConfig({ includeThoughts: false, thinkingBudget: 0 })],
  [google('gemini-2.0-flash'), 'high', undefined, {}],
])('%j pinned at %s is sent %s, as %j', async (target, level, sentLevel, fields) => {
  const { body, success } = await ask(REPLIES[target.dialect ?? 'chat'](['Hi'], []), { ...target, level });
  const { reasoning_effort, reasoning, thinking, output_config, generationConfig } = body;
  expect({
    reasoning_effort,
    reasoning,
    thinking,
    output_config,
    thinkingConfig: generationConfig?.thinkingConfig,
  }).toEqual(fields);
  expect(success.sentLevel).toBe(sentLevel);
  expect((await sent({ ...target, level })).failure.sentLevel).toBe(sentLevel);
});

test.each([
  [
    { provider: 'llama-server', level: 'high' },
    { enable_thinking: true, reasoning_effort: 'high' },
  ],
  [
    { provider: 'llama-server', level: 'none' },
    { enable_thinking: false, reasoning_effort: 'none' },
  ],
  [{ provider: 'llama-server' }, undefined],
  [{ level: 'high' }, undefined],
])('%j hands its chat template %j', async (target, variables) => {
  expect((await sent(target)).body.chat_template_kwargs).toEqual(variables);
});
