// What to change when a refusal says how to succeed. Every repair changes the request, so none can repeat.
import { LEVELS } from '../../../domain/effort.js';
import type { Adjustments, CallFailure, FailureKind } from '../../../ports/index.js';
import type { Attempt } from '../request/attempt.js';
import { sealsSent } from '../request/history.js';
import type { ErrorBody } from './error-body.js';
import { overflowSizes, withoutSeparators } from './overflow.js';

type Repair = (error: ErrorBody, attempt: Attempt) => Adjustments | undefined;

/** With less room than this for its reply, a conversation is better compacted. */
const SMALLEST_USEFUL_CAP = 1024;
const MOST_STALE_SEALS = 4096;

export const NEEDS_RESPONSES = /\b(use|in|via) (the )?\/?v1\/responses/i;
const REFUSES =
  /unsupported|not support|n't support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed|enabled)|extra[ _](inputs|forbidden)|incompatible|deprecated|unavailable|only .{1,20} is allowed|does not match any/i;
const NAMES_CAP = /max_?(completion_|output_?|new_)?tokens/i;
const NAMES_EFFORT = /effort|thinking[ _]?(level|budget)|reasoning is mandatory/i;
const STALE_SEAL =
  /invalid_encrypted_content|encrypted content|(invalid|corrupt).{0,30}signature|signature.{0,30}(invalid|not valid)/i;
const CAP_LIMITS = [
  /\[\d+, ?(\d+)\]/,
  /\d+ > (\d+)/,
  /(?:at most|or equal to|<=|not exceed|no more than|up to|(?:maximum|limit)(?: value)?(?: is| of|:)|between \d+ and|\(inclusive\) to) [`'"(]?(\d+)/i,
];

const names = (words: string, field: string): boolean => new RegExp(`(?<![\\w-])${field}(?![\\w-])`, 'i').test(words);

const lowerCap: Repair = ({ words }, { maxTokens }) => {
  if (!NAMES_CAP.test(words)) return undefined;
  const text = withoutSeparators(words);
  const stated = Number(CAP_LIMITS.map((pattern) => pattern.exec(text)?.[1]).find(Boolean));
  const limit = text.includes('(exclusive)') ? stated - 1 : stated;
  return limit > 0 && limit < maxTokens ? { maxOutputTokens: limit } : undefined;
};

const otherCapField: Repair = (error, attempt) => {
  const { words } = error;
  const { capField } = attempt.quirks;
  if (attempt.target.dialect !== 'chat' || lowerCap(error, attempt)) return undefined;
  const other = capField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
  const isRefused = (names(words, capField) && REFUSES.test(words)) || new RegExp(`use .?${other}`, 'i').test(words);
  return isRefused ? { capField: other } : undefined;
};

const dropStaleSeals: Repair = ({ words }, attempt) => {
  const seals = STALE_SEAL.test(words) ? sealsSent(attempt) : [];
  if (seals.length === 0) return undefined;
  return { staleSeals: [...(attempt.target.adjustments.staleSeals ?? []), ...seals].slice(-MOST_STALE_SEALS) };
};

const otherLevel: Repair = ({ words }, { level, quirks }) => {
  if (!level || !NAMES_EFFORT.test(words) || NEEDS_RESPONSES.test(words)) return undefined;
  const listed = LEVELS.filter((other) => other !== level && names(words, other));
  if (listed.length > 0) return { levels: listed };
  if (names(words, level) || /mandatory/.test(words))
    return { levels: (quirks.levels ?? LEVELS).filter((other) => other !== level) };
  return REFUSES.test(words) ? { levels: [] } : undefined;
};

const dropRefusedFields: Repair = ({ words }, { optionalFieldsSent, target }) => {
  const isRefusal = REFUSES.test(words) || /must be verified/.test(words);
  // Prose about effort or a tool choice speaks of reasoning and thinking without refusing either field.
  const isAboutAnother = NAMES_EFFORT.test(words) || names(words, 'tool_choice');
  const refused = [...optionalFieldsSent].filter(
    (field) => names(words, field) && !(isAboutAnother && /^(thinking|reasoning)$/.test(field)),
  );
  return isRefusal && refused.length > 0
    ? { refusedFields: [...(target.adjustments.refusedFields ?? []), ...refused] }
    : undefined;
};

/** The room that this prompt leaves in the window, or in Groq's tokens per minute, which the cap counts against. */
function roomLeft(kind: FailureKind, { message }: ErrorBody, maxTokens: number): number {
  if (kind === 'overflow') {
    const sizes = message.includes('at least') ? undefined : overflowSizes(message);
    return sizes ? sizes.limit - sizes.tokens : NaN;
  }
  const [, limit, requested] = /too large.*Limit (\d+), Requested (\d+)/.exec(message) ?? [];
  return maxTokens - (Number(requested) - Number(limit));
}

export function repairFor(
  kind: FailureKind,
  error: ErrorBody,
  attempt: Attempt,
): Pick<CallFailure, 'repair' | 'repairHoldsOnce'> {
  const { maxTokens, target } = attempt;
  if (kind === 'overflow' || kind === 'rate-limit') {
    const room = roomLeft(kind, error, maxTokens);
    const helps = room >= SMALLEST_USEFUL_CAP && room < maxTokens;
    return helps ? { repair: { ...target.adjustments, maxOutputTokens: room }, repairHoldsOnce: true } : {};
  }
  if (kind !== 'bad-request') return {};
  const changes = [lowerCap, otherCapField, dropStaleSeals, otherLevel, dropRefusedFields].flatMap(
    (repair) => repair(error, attempt) ?? [],
  );
  return changes.length > 0
    ? { repair: changes.reduce((all, change) => ({ ...all, ...change }), target.adjustments) }
    : {};
}
