// Well-formed replies, for tests that are not about a dialect's details.
import { randomUUID } from 'node:crypto';
import { answersJson, streams } from './scripted-gateway.js';

const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

export const chat = {
  text: (content) => chunk({ content }),
  call: (name, input, index = 0) =>
    chunk({ tool_calls: [{ index, id: `call_${index}`, function: { name, arguments: JSON.stringify(input) } }] }),
  finish: (reason = 'stop', usage = {}) => [
    chunk({}, reason),
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, ...usage } },
    'data: [DONE]\n\n',
  ],
  says: (text, usage = {}) => streams(chat.text(text), chat.finish('stop', usage)),
  calls: (name, input, usage = {}) => streams(chat.call(name, input), chat.finish('tool_calls', usage)),
};

const message = (content_block, delta, stop_reason) => (response) => {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const id = randomUUID();
  return streams(
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: content_block(id) },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 10 } },
    { type: 'message_stop' },
  )(response);
};

export const anthropic = {
  says: (text) => message(() => ({ type: 'text', text: '' }), { type: 'text_delta', text }, 'end_turn'),
  calls: (name, input) =>
    message(
      (id) => ({ type: 'tool_use', id: `toolu_${id}`, name, input: {} }),
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      'tool_use',
    ),
};

/** Anthropic's refusal when a plan's usage limit is reached. */
export const atLimit = (seconds = 7200) =>
  answersJson(
    429,
    { type: 'error', error: { type: 'rate_limit_error', message: 'Limit reached.' } },
    {
      'retry-after': seconds,
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': Math.floor(Date.now() / 1000) + seconds,
    },
  );
