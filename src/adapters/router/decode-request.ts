import { left, right, type Either } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { MessagesRequest } from '../../ports/index.js';
import { orNull } from '../system/outside-data.js';

/** Picks the codec by `type`, and lets other types through: Anthropic adds new ones often. */
function byType(codecs: Readonly<Record<string, t.Mixed>>): t.Type<unknown> {
  const known = new Map(Object.entries(codecs));
  const typed = t.type({ type: t.string });
  const codecOf = (value: unknown): t.Mixed => (typed.is(value) && known.get(value.type)) || typed;
  return new t.Type(
    'an object with a type',
    (value): value is unknown => codecOf(value).is(value),
    (value, context) => codecOf(value).validate(value, context),
    t.identity,
  );
}

function textOr(block: t.Mixed): t.Type<unknown> {
  const list = t.array(block, 'a string or a list of blocks');
  return new t.Type(
    list.name,
    (value): value is unknown => typeof value === 'string' || list.is(value),
    (value, context) => (typeof value === 'string' ? t.success(value) : list.validate(value, context)),
    t.identity,
  );
}

/** A request shares the objects that it repeats with the one before, and they need no second look. */
function checkedOnce(codec: t.Mixed): t.Type<unknown> {
  const passed = new WeakSet<object>();
  const is = (value: unknown): value is unknown =>
    passed.has(value as object) || (codec.is(value) && Boolean(passed.add(value as object)));
  return new t.Type(codec.name, is, codec.validate, t.identity);
}

const content: t.Type<unknown> = textOr(t.recursion('a block', () => block));
const text = t.type({ type: t.literal('text'), text: t.string }, 'a text block');
const inline = t.type({ media_type: t.string, data: t.string });
const media = t.type({
  source: byType({ base64: inline, text: inline, url: t.type({ url: t.string }), content: t.type({ content }) }),
});

const block: t.Type<unknown> = byType({
  text,
  image: media,
  document: media,
  thinking: t.intersection([t.type({ thinking: t.string }), t.partial({ signature: t.string })]),
  redacted_thinking: t.type({ data: t.string }),
  tool_use: t.type({ id: t.string, name: t.string, input: t.UnknownRecord }),
  tool_result: t.intersection([t.type({ tool_use_id: t.string }), t.partial({ content: orNull(content) })]),
  tool_reference: t.type({ tool_name: t.string }),
});

const message = t.type(
  { role: t.keyof({ user: null, assistant: null, system: null }, '"user", "assistant" or "system"'), content },
  'a message',
);
export const isMessage = checkedOnce(message).is;

const strings = t.array(t.string, 'a list of strings');
const tool = t.intersection([
  t.type({ name: t.string }, 'a tool'),
  t.partial(
    {
      type: orNull(t.string),
      description: t.string,
      input_schema: t.UnknownRecord,
      allowed_domains: orNull(strings),
      blocked_domains: orNull(strings),
    },
    'a tool',
  ),
]);

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) > 0;
const count = new t.Type(
  'a positive whole number',
  isCount,
  (value, context) => (isCount(value) ? t.success(value) : t.failure(value, context)),
  t.identity,
);

const request = t.intersection([
  t.type({ model: t.string, messages: t.array(checkedOnce(message), 'a list of messages') }),
  t.partial({
    max_tokens: count,
    system: textOr(text),
    tools: t.array(checkedOnce(tool), 'a list of tools'),
    tool_choice: byType({ tool: t.type({ name: t.string }) }),
    stream: t.boolean,
    temperature: t.number,
    top_p: t.number,
    stop_sequences: strings,
    thinking: t.type({ type: t.string }, 'an object with a type'),
    output_config: t.partial({ format: orNull(t.partial({ schema: t.UnknownRecord })) }, 'an object'),
  }),
]);

const PLAIN_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  number: 'a number',
  boolean: 'true or false',
  UnknownRecord: 'an object',
};

function describe({ context }: t.ValidationError): string {
  // A union or an intersection adds a step that is no part of the path, and whose value is its parent's.
  const steps = context.filter(({ actual }, index) => index > 0 && actual !== context[index - 1]?.actual);
  const expected = context.at(-1)?.type.name ?? 'another value';
  return `${steps.map(({ key }) => key).join('.')}: expected ${PLAIN_NAMES[expected] ?? expected}.`;
}

/** Checks a parsed Messages body. The failure names the first field that is wrong. */
export function decodeRequest(body: unknown): Either<string, MessagesRequest> {
  // `is` builds no error paths and copies nothing, so the usual request costs little.
  if (!request.is(body)) {
    const decoded = request.decode(body);
    const first = decoded._tag === 'Left' ? decoded.left[0] : undefined;
    return left(first ? describe(first) : 'the body is not a Messages request.');
  }
  return body.messages.length > 0 ? right(body as MessagesRequest) : left('messages: expected at least one message.');
}
