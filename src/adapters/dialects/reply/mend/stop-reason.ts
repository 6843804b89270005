import type { Mend, StopReason, Usage } from '../../../../ports/index.js';
import { stoppedEarly } from '../../failure/errors.js';

/** How a whole reply ended, in the gateway's words. */
export interface Finish {
  /** Absent when the gateway gave none. */
  readonly reason: string | undefined;
  /** A second account, such as that of the provider behind the gateway. It is believed if it tells of a limit or a filter. */
  readonly detail?: string | null;
  readonly stopSequence?: string | null;
}

const namesFor = (reason: StopReason, names: string): [string, StopReason][] =>
  names.split(' ').map((name) => [name, reason]);

/** Of all four dialects, since gateways that translate let each other's through. */
const DOCUMENTED = new Map([
  ...namesFor('end_turn', 'stop end_turn completed eos eos_token'),
  ...namesFor('tool_use', 'tool_calls tool_use function_call'),
  ...namesFor('max_tokens', 'length max_tokens max_output_tokens model_length continuation'),
  ...namesFor('max_tokens', 'model_context_window_exceeded'),
  ...namesFor('refusal', 'refusal content_filter sensitive safety recitation blocklist prohibited_content spii'),
  ...namesFor('stop_sequence', 'stop_sequence'),
  ...namesFor('pause_turn', 'pause_turn'),
]);

const FAILED = /error|fail|malformed|(^|[^a-z])rate|quota/;
const BY_WORDS: readonly (readonly [RegExp, StopReason])[] = [
  [/safe|filter|moderat|guard|armor|block|prohibit|recit|refus|policy|censor|flagged|toxic|violat/, 'refusal'],
  [/length|max.*tokens?|(token|output).?limit|context.?(window|limit)|truncat|^limit$/, 'max_tokens'],
  [/^(complete|finish(ed)?|done|end|eot|normal|success|stopped|end.of.(turn|text|sequence))$/, 'end_turn'],
  [/^(tool|function).?(call|use)s?$/, 'tool_use'],
];

export function stopReasonNamed(reason: string): StopReason | undefined {
  const name = reason.toLowerCase();
  return DOCUMENTED.get(name) ?? (FAILED.test(name) ? undefined : BY_WORDS.find(([words]) => words.test(name))?.[1]);
}

export const isCutShort = (reason: StopReason | undefined): boolean => reason === 'max_tokens' || reason === 'refusal';

/** A closing chunk may say "stop" after the real reason, which must not hide a limit or an error. */
export const mayFinishAgain = (reason: string | undefined): boolean =>
  reason === undefined || stopReasonNamed(reason) === 'end_turn';

/** Providers differ on whether reasoning counts against the cap. Some that do not go past it, and are not cut. */
export const isAtCap = (usage: Usage | undefined, cap: number): boolean =>
  usage !== undefined && (usage.output === cap || usage.output - usage.reasoning === cap);

/** Enough to explain a call that broke off: some servers leave a few tokens of markup out of their count. */
export const isNearCap = (usage: Usage | undefined, cap: number): boolean => (usage?.output ?? 0) >= cap * 0.99;

export function stopReasonOf({ reason, detail }: Finish, isFull: boolean, mends: Set<Mend>): StopReason {
  const stated = reason === undefined ? 'end_turn' : stopReasonNamed(reason);
  const detailed = detail ? stopReasonNamed(detail) : undefined;
  const name = reason?.toLowerCase() ?? '';
  const stopReason =
    (!isCutShort(stated) && isCutShort(detailed) ? detailed : stated) ??
    (isFull && !FAILED.test(name) ? 'max_tokens' : undefined);
  if (!stopReason) throw stoppedEarly(reason ?? '');
  if (stopReason !== DOCUMENTED.get(name)) mends.add('finish-reason');
  return stopReason;
}
