// A GGUF model in llama's architecture, of one layer, whose weights are chosen so that it follows a script.
//
// Each cue and each reply is a single token. Its one attention head finds the latest step whose cue is anywhere in the
// prompt, and the output layer turns that into the step's reply. After a reply it stops.
import { GGMLQuantizationType, GGUFValueType, serializeGgufMetadata } from '@huggingface/gguf';

/** The size of an embedding. As 32-bit floats, every row then fills whole blocks of the format's 32-byte alignment. */
const WIDTH = 32;
const ALIGNMENT = 32;

// What an embedding's dimensions mean. A token has a 1 for its kind and a 1 for its step, and all else is 0.
const [IS_PROMPT, IS_REPLY] = [0, 1];
const OWN_STEP = 2;
/** Where attention writes the step that the conversation has reached. */
const REACHED_STEP = WIDTH / 2;
/** The dimension of a query and a key that position rotates least: with this base, not at all. */
const RANK = WIDTH - 1;
const ROPE_BASE = 1e30;
/** Enough to leave a softmax with one outcome. */
const CERTAIN = 200;

const TOKEN_TYPES = { unknown: 2, control: 3, userDefined: 4 };
const [UNKNOWN, START, END] = [0, 1, 2];

/** `cells` are [row, column, value]. GGUF gives a shape with the columns first. */
function matrix(rows, cells = []) {
  const values = new Float32Array(rows * WIDTH);
  for (const [row, column, value] of cells) values[row * WIDTH + column] = value;
  return { shape: [WIDTH, rows], values };
}

/** These undo RMS normalisation, for a vector with two 1s. */
const NORM = { shape: [WIDTH], values: new Float32Array(WIDTH).fill(Math.sqrt(2 / WIDTH)) };

function tensorsFor(tokens, steps) {
  const replyOf = (step) => tokens.findIndex(({ text }) => text === steps[step].say);
  const eachStep = (cell) => steps.map((_, step) => cell(step));
  const embeddings = tokens.flatMap(({ kind = IS_PROMPT, step = 0 }, id) => [
    [id, kind, 1],
    [id, OWN_STEP + step, 1],
  ]);
  return {
    'token_embd.weight': matrix(tokens.length, embeddings),
    'blk.0.attn_norm.weight': NORM,
    'blk.0.attn_q.weight': matrix(WIDTH, [[RANK, IS_PROMPT, 1]]),
    'blk.0.attn_k.weight': matrix(
      WIDTH,
      eachStep((step) => [RANK, OWN_STEP + step, step * CERTAIN]),
    ),
    'blk.0.attn_v.weight': matrix(
      WIDTH,
      eachStep((step) => [step, OWN_STEP + step, 1]),
    ),
    'blk.0.attn_output.weight': matrix(
      WIDTH,
      eachStep((step) => [REACHED_STEP + step, step, 1]),
    ),
    'blk.0.ffn_norm.weight': NORM,
    'blk.0.ffn_gate.weight': matrix(WIDTH),
    'blk.0.ffn_up.weight': matrix(WIDTH),
    'blk.0.ffn_down.weight': matrix(WIDTH),
    'output_norm.weight': NORM,
    'output.weight': matrix(tokens.length, [
      ...eachStep((step) => [replyOf(step), REACHED_STEP + step, CERTAIN]),
      [END, IS_REPLY, 2 * CERTAIN],
    ]),
  };
}

const typed = (type) => (value) => ({ type, value });
const [text, count, float] = [GGUFValueType.STRING, GGUFValueType.UINT32, GGUFValueType.FLOAT32].map(typed);
const listOf = (subType, value) => ({ type: GGUFValueType.ARRAY, subType, value });

const metadataFor = (tokens, template) => ({
  'general.architecture': text('llama'),
  'llama.context_length': count(1_048_576),
  'llama.embedding_length': count(WIDTH),
  'llama.feed_forward_length': count(WIDTH),
  'llama.block_count': count(1),
  'llama.attention.head_count': count(1),
  'llama.attention.layer_norm_rms_epsilon': float(1e-6),
  'llama.rope.freq_base': float(ROPE_BASE),
  // WordPiece makes one token of each word that it does not know, so a prompt has about as many as with a real model.
  'tokenizer.ggml.model': text('bert'),
  'tokenizer.ggml.tokens': listOf(
    GGUFValueType.STRING,
    tokens.map((token) => token.text),
  ),
  'tokenizer.ggml.token_type': listOf(
    GGUFValueType.INT32,
    tokens.map(({ type }) => type),
  ),
  ...Object.fromEntries(
    Object.entries({ unknown: UNKNOWN, padding: UNKNOWN, mask: UNKNOWN, bos: START, seperator: START, eos: END }).map(
      ([name, id]) => [`tokenizer.ggml.${name}_token_id`, count(id)],
    ),
  ),
  'tokenizer.chat_template': text(template),
});

const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

/** The library writes the header and the metadata. The table of tensors and their data follow. */
function serialize(metadata, tensors) {
  const entries = Object.entries(tensors);
  const counts = { version: count(3), tensor_count: { type: GGUFValueType.UINT64, value: BigInt(entries.length) } };
  const parts = [serializeGgufMetadata({ ...counts, ...metadata }, { alignment: 1 })];
  let offset = 0;
  for (const [name, { shape, values }] of entries) {
    parts.push(uint64(name.length), Buffer.from(name), uint32(shape.length), ...shape.map(uint64));
    parts.push(uint32(GGMLQuantizationType.F32), uint64(offset));
    offset += values.byteLength;
  }
  const head = Buffer.concat(parts);
  const padded = Buffer.concat([head], Math.ceil(head.length / ALIGNMENT) * ALIGNMENT);
  return Buffer.concat([padded, ...entries.map(([, { values }]) => Buffer.from(values.buffer))]);
}

/** Each of `steps` is `{ after, say }`: the model says the last one whose `after` it was given. The first needs none. */
export function tinyModel(steps, template) {
  const tokens = [
    { text: '<unk>', type: TOKEN_TYPES.unknown },
    { text: '<s>', type: TOKEN_TYPES.control },
    { text: '</s>', type: TOKEN_TYPES.control },
    ...steps.flatMap(({ after, say }, step) => [
      ...(after ? [{ text: after, type: TOKEN_TYPES.userDefined, step }] : []),
      { text: say, type: TOKEN_TYPES.userDefined, kind: IS_REPLY },
    ]),
  ];
  return serialize(metadataFor(tokens, template), tensorsFor(tokens, steps));
}
