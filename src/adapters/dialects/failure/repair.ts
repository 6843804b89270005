// What to change when a refusal says how to succeed. Every repair changes the request, so none can repeat.
import { LEVELS } from '../../../domain/config/effort.js';
import type { Adjustments, CallFailure, FailureKind, Level } from '../../../ports/index.js';
import type { Attempt } from '../request/attempt.js';
import { sealsSent } from '../request/history.js';
import type { ErrorBody } from './error-body.js';

type Repair = (error: ErrorBody, attempt: Attempt) => Adjustments | undefined;

const MOST_STALE_SEALS = 4096;

export const NEEDS_RESPONSES = /\b(use|in|via) (the )?\/?v1\/responses/i;
const REFUSES =
  /unsupported|not support|n't support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed|enabled)|extra[ _](inputs|forbidden)|incompatible|deprecated|unavailable|only .{1,20} is allowed|does not match any|must be verified|input should be/i;
const NAMES_EFFORT = /effort|thinking[ _]?(level|budget)/i;
const NAMES_THINKING_TYPE = /thinking\.type/;
const CANNOT_SWITCH_OFF = /reasoning is mandatory|cannot be disabled|thinking\.type|budget 0 is invalid/i;
const STALE_SEAL =
  /invalid_encrypted_content|encrypted content|(invalid|corrupt).{0,30}signature|signature.{0,30}(invalid|not valid)/i;
/** Of images as such, not of one that is too large or in the wrong format. */
const TAKES_NO_IMAGES =
  /unknown variant .image_url|image_url is only supported|(not|n't|that) support (image|vision|multimodal)( inputs?|s)?\b(?! (format|type|size|url))|not a (multimodal|vision) model|image input is not (supported|enabled)/i;

const names = (words: string, name: string): boolean => words.split(/[^\w-]+/).includes(name);

const otherCapField: Repair = ({ words }, attempt) => {
  const { capField } = attempt.quirks;
  if (attempt.target.dialect !== 'chat') return undefined;
  const other = capField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
  const isRefused = (names(words, capField) && REFUSES.test(words)) || new RegExp(`use .?${other}`, 'i').test(words);
  return isRefused ? { capField: other } : undefined;
};

const dropStaleSeals: Repair = ({ words }, attempt) => {
  const seals = STALE_SEAL.test(words) ? sealsSent(attempt) : [];
  if (seals.length === 0) return undefined;
  return { staleSeals: [...(attempt.target.adjustments.staleSeals ?? []), ...seals].slice(-MOST_STALE_SEALS) };
};

/** A model that refuses one of the top levels has none above it either. */
const without = (refused: Level, levels: readonly Level[] = LEVELS): Adjustments => ({
  levels: levels.filter((level) => level !== refused && !(refused === 'xhigh' && level === 'max')),
});

const otherLevel: Repair = ({ words }, { level, quirks }) => {
  if (level === 'none' && CANNOT_SWITCH_OFF.test(words)) return without(level, quirks.levels);
  if (!level || !NAMES_EFFORT.test(words) || NAMES_THINKING_TYPE.test(words) || NEEDS_RESPONSES.test(words))
    return undefined;
  // Python gateways print a missing value as None, so only these two spellings are a level.
  const isNamed = (each: Level): boolean => names(words, each) || names(words, each.toUpperCase());
  const listed = LEVELS.filter((other) => other !== level && isNamed(other));
  if (listed.length > 0) return { levels: listed };
  if (isNamed(level)) return without(level, quirks.levels);
  return REFUSES.test(words) ? { levels: [] } : undefined;
};

const dropRefusedFields: Repair = ({ words }, attempt) => {
  if (!REFUSES.test(words)) return undefined;
  // Prose about effort or a tool choice speaks of reasoning and thinking without refusing either field.
  const isProse = (NAMES_EFFORT.test(words) && !NAMES_THINKING_TYPE.test(words)) || names(words, 'tool_choice');
  const refused = [...attempt.optionalFieldsSent].filter(
    (field) => names(words, field) && !(isProse && /^(thinking|reasoning)$/.test(field)),
  );
  return refused.length > 0
    ? { refusedFields: [...(attempt.target.adjustments.refusedFields ?? []), ...refused] }
    : undefined;
};

const dropImages: Repair = ({ words }, { quirks }) =>
  quirks.seesImages && TAKES_NO_IMAGES.test(words) ? { isTextOnly: true } : undefined;

export function repairFor(kind: FailureKind, error: ErrorBody, attempt: Attempt): Pick<CallFailure, 'repair'> {
  if (kind !== 'bad-request') return {};
  const changes = [otherCapField, dropStaleSeals, otherLevel, dropRefusedFields, dropImages].flatMap(
    (repair) => repair(error, attempt) ?? [],
  );
  return changes.length > 0
    ? { repair: changes.reduce((all, change) => ({ ...all, ...change }), attempt.target.adjustments) }
    : {};
}
