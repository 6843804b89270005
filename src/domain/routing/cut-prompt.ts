// Ollama drops what its window cannot hold and answers as if all were well. It leaves out the oldest messages, which
// gives any count, and cuts what remains at the window, which gives the window. Only that count shows it.
import type { Block, CallFailure, CallSuccess, Message, MessagesRequest, Target } from '../../ports/index.js';
import { AGENT_WINDOW, localServerNamed, OLLAMA, type LocalServerRow } from '../known/local-servers.js';
import { knownProvidersAt } from '../known/providers.js';
import { promptTokens } from '../money/pricing.js';
import { tokensInText, type Calibration } from './request-size.js';
import { usualWindowFrom } from './window.js';

/** A prompt that is cut at a window is within this many tokens of it. */
const AT_WINDOW = 5;
const SMALLEST_COUNT = 1024;
/** A template may come out a little shorter from one turn to the next. */
const TEMPLATE_TOKENS = 64;
/** Hardly any tokenizer makes one token of two of these. */
const WORD = /[a-z]{1,12}|\d{1,3}|\p{L}{1,4}/giu;

export interface Prompt {
  readonly request: MessagesRequest;
  /** From its length alone. */
  readonly estimated: number;
  /** The turn before, if this model served it. */
  readonly last?: Calibration;
  /** Some of its tools or images were not sent. */
  readonly isThinned: boolean;
  /** The largest prompt that this model has taken. */
  readonly mostTaken: number;
}

type Content = string | readonly Block[] | null | undefined;

function textsIn(content: Content): string[] {
  if (!content || typeof content === 'string') return [content ?? ''];
  return content.flatMap((block) => {
    if (block.type === 'tool_result') return textsIn(block.content);
    if (block.type === 'tool_use') return Object.values(block.input).filter((value) => typeof value === 'string');
    return block.type === 'text' ? block.text : [];
  });
}

/** Fewer tokens than any model would make of these texts. */
const leastTokens = (texts: readonly string[]): number =>
  0.85 * texts.reduce((sum, text) => sum + (text.match(WORD)?.length ?? 0), 0);

const textsOf = (messages: readonly Message[]): string[] => messages.flatMap(({ content }) => textsIn(content));

function leastInAll({ request: { system, messages, tools }, isThinned }: Prompt): number {
  const sent = isThinned ? [] : (tools ?? []).filter((tool) => !tool.defer_loading);
  return leastTokens([...textsIn(system), ...textsOf(messages), ...sent.map((tool) => tool.description ?? '')]);
}

const leastAdded = ({ messages }: MessagesRequest): number =>
  leastTokens(textsOf(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)));

/** A template may leave out past reasoning. */
const reasoningIn = ({ messages }: MessagesRequest): number =>
  messages
    .flatMap(({ content }) => (typeof content === 'string' ? [] : content))
    .reduce((sum, block) => sum + (block.type === 'thinking' ? 2 * tokensInText(block.thinking.length) : 0), 0);

const isAt = (window: number, counted: number): boolean => counted <= window && counted >= window - AT_WINDOW;

const windowAt = (counted: number): number | undefined =>
  [usualWindowFrom(counted), Math.ceil(counted / 4096) * 4096].find((window) => isAt(window, counted));

/** By the model's own count of the turn before, where there is one. */
const expectedOf = ({ estimated, last }: Prompt): number =>
  last ? last.counted + estimated - last.estimated : estimated;

/** A count falls on a power of two by chance once in thousands of turns, and then only until the model has taken more. */
const hasStoppedAtWindow = (counted: number, prompt: Prompt): boolean =>
  isAt(usualWindowFrom(counted), counted) && counted < expectedOf(prompt) && prompt.mostTaken <= counted + AT_WINDOW;

/** Ollama always counts the whole of what its model saw, so a count that is too low is proof. */
function isCutByOllama(counted: number, prompt: Prompt): boolean {
  const { request, estimated, last } = prompt;
  if (hasStoppedAtWindow(counted, prompt)) return true;
  if (!last) return counted < estimated / 2 && counted < leastInAll(prompt);
  const added = (estimated - last.estimated) / 3;
  if (counted >= last.counted + added) return false;
  return counted < last.counted + Math.min(added, leastAdded(request)) - reasoningIn(request) - TEMPLATE_TOKENS;
}

/** Another gateway may count only what it had not cached. Even that takes in all that this turn added. */
function isCutByUnknown(counted: number, prompt: Prompt): boolean {
  const { request, estimated, last, mostTaken } = prompt;
  if (counted < SMALLEST_COUNT || counted >= expectedOf(prompt)) return false;
  const added = last ? estimated - last.estimated : 0;
  if (counted < added / 2 && counted < leastAdded(request) / 2) return true;
  const mayBeUncached = counted > added / 2 && counted < added * 1.5 && counted < estimated / 3;
  if (windowAt(counted) === undefined || mayBeUncached || mostTaken > counted + AT_WINDOW) return false;
  return hasStoppedAtWindow(counted, prompt) || (counted < estimated * 0.7 && counted < leastInAll(prompt));
}

type Endpoint = Pick<Target, 'provider' | 'auth' | 'baseUrl'>;

/** The vendors that sonata knows refuse a prompt that is too long. Two of their names also stand for a mere dialect. */
export function mayCutPrompts({ provider, auth, baseUrl }: Endpoint): boolean {
  if (auth) return false;
  if (provider === 'openai' || provider === 'anthropic') return knownProvidersAt(baseUrl).length === 0;
  return provider === undefined || localServerNamed(provider) !== undefined;
}

/** How to have a server hold so many tokens. One that is not known is most likely Ollama. */
export const howToRaise = (server: LocalServerRow | undefined, tokens: number): string =>
  (server ? '' : 'If it is Ollama: ') + (server ?? OLLAMA).raise(Math.max(AGENT_WINDOW, usualWindowFrom(tokens)));

/** The overflow that a reply's count of the prompt shows, if it shows one. */
export function failureOfCutPrompt(
  { usage, isFromOllama }: CallSuccess,
  target: Endpoint,
  given: Prompt,
): Pick<CallFailure, 'kind' | 'message' | 'overflow' | 'isGuess'> | undefined {
  const counted = usage ? promptTokens(usage) : 0;
  if (counted === 0 || counted >= given.estimated * 2) return undefined;
  const { estimated, last: before, isThinned } = given;
  const isComparable = before && !isThinned && before.estimated <= estimated && before.counted > before.estimated / 3;
  const last = isComparable ? before : undefined;
  const server = isFromOllama ? OLLAMA : localServerNamed(target.provider);
  const isCut = server === OLLAMA ? isCutByOllama : isCutByUnknown;
  if (!isCut(counted, { ...given, last }) || !mayCutPrompts(target)) return undefined;

  const tokens = expectedOf({ ...given, last });
  const usual = usualWindowFrom(Math.max(counted, last?.counted ?? given.mostTaken));
  const exact = windowAt(counted);
  const limit = exact ?? Math.min(usual, Math.floor(tokens * 0.9));
  return {
    kind: 'overflow',
    message: `the server cut the prompt to ${counted} tokens to fit its window. ${howToRaise(server, tokens)}`,
    overflow: { tokens, limit },
    ...(exact === undefined && tokens > 2 * usual && { isGuess: true }),
  };
}
