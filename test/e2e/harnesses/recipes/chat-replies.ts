// Replies in the Chat Completions dialect, each with the usage that the contract expects.
import { randomUUID } from 'node:crypto';
import { chat } from '../../../support/replies.js';
import { streams } from '../../../support/scripted-gateway.js';

const usage = { prompt_tokens_details: { cached_tokens: 40 } };

export const says = (text) => chat.says(text, usage);

export const calls = (name, input) => (response) => {
  const call = { index: 0, id: randomUUID(), type: 'function', function: { name, arguments: JSON.stringify(input) } };
  return streams(
    { choices: [{ index: 0, delta: { tool_calls: [call] } }] },
    chat.finish('tool_calls', usage),
  )(response);
};
