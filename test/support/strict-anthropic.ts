// A stand-in for Anthropic that gives auto mode's verdicts, and refuses a history that the real one would.
import { randomUUID } from 'node:crypto';
import { answersJson, streams } from './scripted-gateway.js';

const SIGNATURE = 'signed-by-anthropic';
const TOOL_ID = /^[\w-]+$/;
const FIELDS = {
  text: ['text', 'citations'],
  thinking: ['thinking', 'signature'],
  tool_use: ['id', 'name', 'input', 'caller'],
};

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

function faultOf(block, results) {
  const known = ['type', 'cache_control', ...(FIELDS[block.type] ?? [])];
  const extra = Object.keys(block).find((field) => !known.includes(field));
  if (extra) return `${block.type}.${extra}: Extra inputs are not permitted`;
  if (block.type === 'text' && !block.text.trim()) return 'text content blocks must contain non-whitespace text';
  if (block.type === 'thinking' && block.signature !== SIGNATURE) return 'Invalid `signature` in `thinking` block';
  if (block.type !== 'tool_use') return undefined;
  if (!TOOL_ID.test(block.id)) return `tool_use.id: String should match pattern '${TOOL_ID.source}'`;
  return results.includes(block.id) ? undefined : '`tool_use` ids were found without `tool_result` blocks';
}

/** What Anthropic would answer with a 400. */
export const faultsIn = ({ messages }) =>
  messages.flatMap((message, index) => {
    if (message.role !== 'assistant') return [];
    if (message.content.length === 0) return ['all messages must have non-empty content'];
    const results = blocksOf(messages[index + 1] ?? { content: [] }).map((block) => block.tool_use_id);
    return blocksOf(message).flatMap((block) => faultOf(block, results) ?? []);
  });

const verdictsOn = (ids) => [
  {
    type: 'dangerous_tool_use',
    status: {
      type: 'available',
      tool_uses: Object.fromEntries(ids.map((id) => [id, { type: 'evaluated', outcome: 'not_flagged' }])),
    },
  },
];

const turn = (blockOf, delta, stop_reason) => (response, request) => {
  const [message] = faultsIn(request.body);
  if (message) return answersJson(400, { type: 'error', error: { type: 'invalid_request_error', message } })(response);
  const id = randomUUID();
  const [block, usage] = [blockOf(`toolu_${id}`), { input_tokens: 100, output_tokens: 10 }];
  const safeguard_results = request.body.safeguards && verdictsOn(block.id ? [block.id] : []);
  return streams(
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.body.model, content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: SIGNATURE } },
    { type: 'content_block_stop', index: 0 },
    { type: 'content_block_start', index: 1, content_block: block },
    { type: 'content_block_delta', index: 1, delta },
    { type: 'content_block_stop', index: 1 },
    { type: 'message_delta', delta: { stop_reason, safeguard_results }, usage },
    { type: 'message_stop' },
  )(response);
};

export const strictAnthropic = {
  says: (text) => turn(() => ({ type: 'text', text: '' }), { type: 'text_delta', text }, 'end_turn'),
  calls: (name, input) =>
    turn(
      (id) => ({ type: 'tool_use', id, name, input: {} }),
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      'tool_use',
    ),
};
