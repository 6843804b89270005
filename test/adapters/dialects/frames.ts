// Frames as each dialect's gateways send them.
const DONE = 'data: [DONE]\n\n';
const delta = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

export const chat = {
  delta,
  text: (content) => delta({ content }),
  call: (index, id, name, args = '') => delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] }),
  end: (reason = 'stop', usage = { prompt_tokens: 100, completion_tokens: 10 }) => [
    delta({}, reason),
    { choices: [], usage },
    DONE,
  ],
};

export const anthropic = {
  start: (usage = { input_tokens: 100, output_tokens: 1 }) => ({ type: 'message_start', message: { usage } }),
  block: (index, content_block, ...deltas) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ],
  text: (index, text) => anthropic.block(index, { type: 'text', text: '' }, { type: 'text_delta', text }),
  thinking: (index, thinking, signature) =>
    anthropic.block(
      index,
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ),
  call: (index, id, name, partial_json) =>
    anthropic.block(index, { type: 'tool_use', id, name, input: {} }, { type: 'input_json_delta', partial_json }),
  end: (stop_reason = 'end_turn', usage = { output_tokens: 10 }, more = {}) => [
    { type: 'message_delta', delta: { stop_reason, ...more }, usage },
    { type: 'message_stop' },
  ],
};

const DELTAS = {
  message: (item) => item.content.map(({ text }) => ({ type: 'response.output_text.delta', delta: text })),
  function_call: (item) => [{ type: 'response.function_call_arguments.delta', delta: item.arguments }],
  reasoning: (item) =>
    item.summary.map(({ text }, summary_index) => ({
      type: 'response.reasoning_summary_text.delta',
      summary_index,
      delta: text,
    })),
};

export const responses = {
  text: (text, more = {}) => ({ type: 'message', id: 'msg_1', content: [{ type: 'output_text', text }], ...more }),
  call: (call_id, name, args) => ({ type: 'function_call', id: `fc_${call_id}`, call_id, name, arguments: args }),
  reasoning: (encrypted_content, ...texts) => ({
    type: 'reasoning',
    id: 'rs_1',
    summary: texts.map((text) => ({ type: 'summary_text', text })),
    encrypted_content,
  }),
  items: (items) =>
    items.flatMap((item, output_index) =>
      [
        {
          type: 'response.output_item.added',
          item: { ...item, content: [], summary: [], arguments: '', encrypted_content: null },
        },
        ...(DELTAS[item.type]?.(item) ?? []),
        { type: 'response.output_item.done', item },
      ].map((event) => ({ ...event, output_index })),
    ),
  end: (more = {}, status = 'completed') => ({
    type: `response.${status}`,
    response: { status, output: [], usage: { input_tokens: 100, output_tokens: 10 }, ...more },
  }),
  reply: (output) => [...responses.items(output), responses.end({ output })],
};

export const gemini = {
  parts: (parts, more = {}) => ({ candidates: [{ content: { role: 'model', parts }, ...more }] }),
  call: (name, args, more = {}) => ({ functionCall: { name, args }, ...more }),
  end: (parts = [], finishReason = 'STOP', usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10 }) => ({
    ...gemini.parts(parts, { finishReason }),
    usageMetadata,
  }),
};

/** The same reply in each dialect: a thought with sealed state, pieces of text, then calls with these arguments. */
export const REPLIES = {
  chat: (texts, calls, name = 'Read') => [
    chat.delta({ reasoning: 'Hm.', reasoning_details: [{ type: 'reasoning.encrypted', data: 'SEALED' }] }),
    ...texts.map(chat.text),
    ...calls.map((args, at) => chat.call(at, 'call_0', name, args)),
    ...chat.end(),
  ],
  anthropic: (texts, calls, name = 'Read') => [
    anthropic.start(),
    ...anthropic.thinking(0, 'Hm.', 'SEALED'),
    ...texts.flatMap((text, at) => anthropic.text(at + 1, text)),
    ...calls.flatMap((args, at) => anthropic.call(at + texts.length + 1, 'call_0', name, args)),
    ...anthropic.end(),
  ],
  responses: (texts, calls, name = 'Read') =>
    responses.reply([
      responses.reasoning('SEALED', 'Hm.'),
      ...texts.map((text, at) => responses.text(text, { id: `msg_${at}` })),
      ...calls.map((args) => responses.call('call_0', name, args)),
    ]),
  gemini: (texts, calls, name = 'Read') => [
    gemini.parts([{ text: 'Hm.', thought: true, thoughtSignature: 'SEALED' }]),
    ...texts.map((text) => gemini.parts([{ text }])),
    ...calls.map(
      (args) =>
        `data: {"candidates":[{"content":{"parts":[{"functionCall":{"id":"call_0","name":"${name}","args":${args}}}]}}]}\n\n`,
    ),
    gemini.end(),
  ],
};
