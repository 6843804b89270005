// Tells an agent that is going round in circles from one that is working, by its own conversation.
import type { Block, Json, Message, MessagesRequest, ToolUseBlock } from '../../ports/index.js';
import type { Refusal } from './refusal.js';

/** How far back a call counts as made before, and so the longest cycle that is seen. */
const LOOK_BACK_TURNS = 8;
const TURNS_PER_STAGE = 3;
/** An agent that sleeps between its looks is waiting for something, which may take long. */
const TURNS_PER_STAGE_WAITING = 30;
const [NUDGE_STAGE, END_STAGE] = [1, 4];

const turnsPerStage = (isWaiting: boolean): number => (isWaiting ? TURNS_PER_STAGE_WAITING : TURNS_PER_STAGE);

/** A call and its result. What the user said beside the results is a step with no call. */
interface Step {
  readonly use?: ToolUseBlock;
  readonly call: string;
  readonly content: string | readonly Block[];
}

/** The latest turns of a conversation, none of which brought anything new. */
export interface Streak {
  readonly turns: number;
  /** Those past the nudge that this router did not serve. The model may never have been told, so they do not count. */
  readonly excused: number;
  readonly isWaiting: boolean;
  readonly tools: readonly string[];
  /** Compacting takes the repeats out of the conversation. These let the count go on. */
  readonly marks: readonly number[];
  readonly historyLength: number;
  readonly beforeCompacting?: Pick<Streak, 'turns' | 'isWaiting' | 'marks'>;
}

const sortedKeys = (_: string, value: Json): Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

const commandOf = ({ use }: Pick<Step, 'use'>): string =>
  typeof use?.input.command === 'string' ? use.input.command : '';

/** A command's description is only a label, which a model words anew each time. */
const callOf = (use: ToolUseBlock): string =>
  use.name + JSON.stringify(commandOf({ use }) ? { ...use.input, description: undefined } : use.input, sortedKeys);

/** The client's reminders, unless they tell of a background task, and the new file that it names for a long output. */
const NOISE =
  /<system-reminder>(?:(?!<system-reminder>|<task-notification>)[^])*?<\/system-reminder>|Full output saved to: \S+/g;

function textOf(content: Step['content']): string {
  if (typeof content === 'string') return content.replace(NOISE, '').trim();
  const parts = content.map((block) =>
    block.type === 'text' ? textOf(block.text) : JSON.stringify({ ...block, cache_control: undefined }),
  );
  return parts.filter(Boolean).join('\n');
}

/** The steps of each turn, the latest first, back to one in which the model called nothing. */
function* turnsOf(messages: readonly Message[]): Generator<Step[], undefined> {
  let answers: Block[] = [];
  let uses: ToolUseBlock[] = [];
  for (let at = messages.length - 1; at >= 0; at--) {
    const { role, content } = messages[at] as Message;
    const blocks: readonly Block[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    if (role === 'user') answers = [...blocks, ...answers];
    if (role !== 'assistant') continue;
    uses = [...blocks.filter((block) => block.type === 'tool_use'), ...uses];
    if (messages[at - 1]?.role === 'assistant') continue;
    if (uses.length === 0) return;
    const results = new Map(answers.flatMap((each) => (each.type === 'tool_result' ? [[each.tool_use_id, each]] : [])));
    const said = textOf(answers.filter(({ type }) => type === 'text'));
    yield [
      ...uses.map((use) => ({ use, call: callOf(use), content: results.get(use.id)?.content ?? '' })),
      ...(said ? [{ call: '', content: said }] : []),
    ];
    [answers, uses] = [[], []];
  }
}

function markOf({ call, content }: Step): number {
  const text = call + textOf(content);
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 16_777_619) + text.charCodeAt(at)) | 0;
  return hash;
}

const isSame = (a: Step, b: Step): boolean => a.call === b.call && textOf(a.content) === textOf(b.content);

/** The command blocks for as long as it may, and the run has a time limit of its own. */
const awaitsRun = (step: Step): boolean =>
  /\bsonata (wait|tail)\b/.test(commandOf(step)) && /^RUNNING\b/m.test(textOf(step.content));

const sleeps = (step: Step): boolean => /\bsleep\s+[1-9]/.test(commandOf(step)) || step.use?.name === 'TaskOutput';

/** Gives nothing when the last turn brought news. `last` is what the conversation's previous request gave. */
export function streakOf({ messages }: MessagesRequest, last?: Streak): Streak | undefined {
  const historyLength = messages.filter(({ role }) => role === 'assistant').length;
  const earlier = last && historyLength < last.historyLength ? last : last?.beforeCompacting;
  const unread = turnsOf(messages);
  const turns: Step[][] = [];
  const turnsFrom = (at: number): Step[][] => {
    while (turns.length <= at + LOOK_BACK_TURNS) {
      const { value } = unread.next();
      if (!value) break;
      turns.push(value);
    }
    return turns.slice(at, at + LOOK_BACK_TURNS + 1);
  };

  let count = 0;
  for (; ; count++) {
    const [turn, ...before] = turnsFrom(count);
    const isKnown = (step: Step): boolean =>
      before.some((steps) => steps.some((other) => isSame(step, other))) ||
      (before.length < LOOK_BACK_TURNS && earlier !== undefined && earlier.marks.includes(markOf(step)));
    if (!turn?.every(isKnown) || turn.some(awaitsRun)) break;
  }

  const carried = count === historyLength ? earlier : undefined;
  if (count === 0 && !carried) return undefined;
  const steps = turns.slice(0, Math.min(count, LOOK_BACK_TURNS)).flat();
  const recent = turns.slice(0, LOOK_BACK_TURNS).flat();
  const total = count + (carried?.turns ?? 0);
  const isWaiting = steps.some(sleeps) || carried?.isWaiting === true;
  const pastNudge = Math.max(0, total - NUDGE_STAGE * turnsPerStage(isWaiting));
  return {
    turns: total,
    excused: Math.min(pastNudge, last?.excused ?? pastNudge),
    isWaiting,
    tools: [...new Set(steps.flatMap(({ use }) => use?.name ?? []))],
    marks: [...new Set([...recent.map(markOf), ...(carried?.marks ?? [])])],
    historyLength,
    beforeCompacting: carried && { turns: carried.turns, isWaiting: carried.isWaiting, marks: carried.marks },
  };
}

const stageOf = (streak: Streak | undefined): number =>
  streak ? Math.floor((streak.turns - streak.excused) / turnsPerStage(streak.isWaiting)) : 0;

const describe = ({ turns, tools }: Streak): string =>
  `repeated the same calls${tools.length > 0 ? ` (${tools.join(', ')})` : ''} with the same results for ${turns} turns`;

/** The request, with a word to its model if that is due. The client never sees it. */
export function nudged(request: MessagesRequest, streak: Streak | undefined): MessagesRequest {
  if (!streak || stageOf(streak) < NUDGE_STAGE) return request;
  const content =
    `<system-reminder>You have ${describe(streak)}. Doing so again will tell you nothing new. Use the results that ` +
    'you have, try something different, or finish and say what blocks you. If you keep repeating, you will be ' +
    'stopped.</system-reminder>';
  return { ...request, messages: [...request.messages, { role: 'user', content }] };
}

/** The candidates that this conversation is to leave: at each stage after the nudge, also the one now serving it. */
export function candidatesToAvoid(streak: Streak | undefined, avoided: readonly string[], serving?: string): string[] {
  const moves = Math.max(0, stageOf(streak) - NUDGE_STAGE);
  if (moves === 0) return [];
  return avoided.length < moves && serving !== undefined
    ? [...avoided, ...Array<string>(moves - avoided.length).fill(serving)]
    : [...avoided];
}

export function refusalOfRepeats(streak: Streak | undefined, alias: string): Refusal | undefined {
  if (!streak || stageOf(streak) < END_STAGE) return undefined;
  const message =
    `sonata stopped this agent on ${alias}: it ${describe(streak)}, though it was told to stop. Its task is ` +
    'unfinished. Look at what it has done, then give it a clearer brief or use a stronger tier.';
  return { kind: 'forbidden', message };
}
