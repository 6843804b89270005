// Which plainer forms a refused request has. The refusal's words only put them in order.
import { losesContent } from '../../domain/routing/steps.js';
import type { CallFailure, FormStep, Plainer, Step } from '../../ports/index.js';
import type { Dialect } from './dialect.js';
import { SAYS_FILTERED } from './failure/wording.js';
import { planAttempt, type Attempt } from './request/attempt.js';
import { isMinorField } from './request/plain-quirks.js';
import { countImages, hasCacheMarkers, inPlainForm, offeredTools } from './request/plain-request.js';

/** From the least loss to the most, each with the words that point to it. */
const FORMS: readonly (readonly [FormStep, RegExp])[] = [
  ['cache-markers', /cache[_ -]?(control|point|marker)|caching|ephemeral/i],
  ['null-content', /\bnull\b|NoneType|content.{0,40}(required|missing|string)/i],
  ['developer-role', /role.{0,40}developer|developer.{0,10}(role|message)/i],
  [
    'role-order',
    /alternat|consecutive|successive|(role|message|turn).{0,40}(after|follow|order|last)|(last|first) (role|message)/i,
  ],
  [
    'reply-schema',
    /response[_ ]?format|json[_ ]?(schema|mode|object)|structured|output_config|text\.format|mime[_ ]?type/i,
  ],
  ['forced-choice', /tool[_ ]?choice|function[_ ]?calling[_ ]?(config|mode)|forced/i],
  ['schema-keywords', /schema|grammar|pattern|regex|\$ref|keyword|\.parameters|(any|one|all)Of/i],
  ['rare-levels', /effort|thinking[_ ]?level/i],
  ['past-reasoning', /reasoning_(content|details)|signature|encrypted|thinking.{0,3}block/i],
  ['effort', /effort|think|思考|推理/i],
  ['pdfs', /pdf|document\b|file_data|input_file|['"`]file['"`]|\bfile (part|input|content|type)|文件/i],
];

const IMAGES = /image|vision|visual|multi-?modal|modalit|picture|图|画像/i;
const TOO_MANY_TOOLS =
  /^(?=.*(tool|function|工具))(?=.*(too (many|long)|max|at most|limit|exceed|more than|最多|超))/is;
const CAP = /max_?(completion_|output_?|new_)?tokens|(output|completion) (tokens|length|limit)/i;
const SYSTEM_ROLE = /system.{0,10}(role|message|prompt|instruction)|role.{0,20}system|developer instruction/i;
/** The request as a whole is too much, or one of its attachments is bad. */
const OF_THIS_REQUEST =
  /too (large|big)|\bsize\b|bytes|\d ?[KM]i?B\b|context|window|dimension|pixel|resolution|corrupt|decod|download|could not process|pages|password|image (format|type)/i;
/** Not an index, a version or a part of an id. */
const NUMBER = /(?<![\w.[-])\d+(?![\w\]-]|\.\w)/g;

const LEAST_TOOLS = 8;
const LEAST_CAP = 1024;
const LONGEST_COMPARED = 200;

type Order = Pick<Plainer, 'suspects' | 'others' | 'longShots'> & Required<Pick<Plainer, 'lastResorts'>>;

function orderFor(attempt: Attempt, { message, status }: CallFailure): Order {
  const { request, maxTokens, level, optionalFieldsSent } = attempt;
  const numbers = (message.replace(/(?<=\d),(?=\d{3}\b)/g, '').match(NUMBER) ?? []).map(Number);
  /** The limit that the message may be stating. */
  const stated = (least: number, sent: number): number[] =>
    numbers
      .filter((number) => number >= least && number < sent && number !== status)
      .sort((a, b) => b - a)
      .slice(0, 1);
  const limits = (counted: 'images' | 'tools' | 'cap', ...most: number[]): Step[] =>
    most.map((number): Step => `${counted}:${number}`);
  const when = (holds: boolean, ...steps: Step[]): Step[] => (holds ? steps : []);

  const toolCount = offeredTools(request).length;
  const images = limits('images', 8, 1, 0);
  const statedCap = stated(LEAST_CAP, maxTokens);
  const caps = statedCap.length > 0 || status !== 402 ? [...statedCap, 16_384, 8192, 4096] : [4096];
  // A bare word such as "summary" or "id" may be prose.
  const namesField = [...optionalFieldsSent].some(
    (field) => isMinorField(field) && /[_A-Z-]|^temperature$/.test(field) && message.includes(field),
  );
  // What sonata adds to every request by itself is only a long shot.
  const isAskedFor: Partial<Record<Step, boolean>> = {
    effort: level !== undefined || optionalFieldsSent.has('thinking'),
    'cache-markers': hasCacheMarkers(request),
  };
  return {
    suspects: [
      ...when(status === 413, ...limits('images', 8, 1), 'pdfs', 'images:0'),
      ...when(namesField, 'optional-fields'),
      ...FORMS.flatMap(([step, words]) => when(words.test(message), step)),
      ...when(SYSTEM_ROLE.test(message), 'system-role'),
      ...when(IMAGES.test(message), ...limits('images', ...stated(1, countImages(request))), ...images),
      ...when(
        TOO_MANY_TOOLS.test(message) || (toolCount > LEAST_TOOLS && numbers.includes(toolCount)),
        ...limits('tools', ...stated(LEAST_TOOLS, toolCount), 128, 64, 32),
      ),
      ...when(CAP.test(message) && statedCap.length === 0 && status !== 402, 'cap-field'),
      ...when(CAP.test(message) || numbers.includes(maxTokens), ...limits('cap', ...caps)),
    ],
    others: [
      ...FORMS.flatMap(([step]) => when(isAskedFor[step] ?? true, step)),
      ...images,
      ...limits('tools', 128, 64),
    ],
    longShots: ['cache-markers', 'optional-fields', ...limits('cap', 8192, 4096), 'cap-field', 'effort', 'system-role'],
    lastResorts: ['tools:32', 'cap:2048'],
  };
}

/** What goes on the wire with one more step. Long texts go by their length, since attachments may be many megabytes. */
function wireForm(dialect: Dialect, attempt: Attempt, more: readonly Step[]): string {
  const { target } = attempt;
  const adjustments = { ...target.adjustments, steps: [...(target.adjustments.steps ?? []), ...more] };
  const wire = dialect.encode(inPlainForm(planAttempt({ ...attempt, target: { ...target, adjustments } })));
  return JSON.stringify(wire, (_key, value: unknown) =>
    typeof value === 'string' && value.length > LONGEST_COMPARED ? value.length : value,
  );
}

function doubtAbout({ kind, status = 0, waitMs, message }: CallFailure): 'none' | 'some' | 'certain' {
  // Sending flagged content again and again could cost the user the account.
  if (status === 0 || SAYS_FILTERED.test(message)) return 'certain';
  if (kind === 'bad-request' || (kind === 'overflow' && status === 413)) return 'none';
  const isAmbiguous = [402, 403, 500].includes(status) && ['no-credit', 'bad-key', 'server-error'].includes(kind);
  return isAmbiguous && waitMs === undefined ? 'some' : 'certain';
}

/** Nothing for a failure that the request's form cannot have caused. */
export function plainerFormsOf(dialect: Dialect, attempt: Attempt, failure: CallFailure): Plainer | undefined {
  const { kind, status, message, isGuess } = failure;
  const doubt = doubtAbout(failure);
  if (doubt === 'certain') return undefined;
  const isDoubtful = doubt === 'some';
  const order = orderFor(attempt, failure);
  const seen = new Set<Step>();
  let refused: string | undefined;
  const changing = (steps: readonly Step[]): Step[] =>
    steps.filter((step) => {
      if (seen.has(step)) return false;
      seen.add(step);
      return wireForm(dialect, attempt, [step]) !== (refused ??= wireForm(dialect, attempt, []));
    });
  // A conversation that is too long is better compacted, unless it is its attachments that weigh.
  const isExplained = kind === 'overflow' || (isDoubtful && !isGuess);
  return {
    suspects: changing(kind === 'overflow' ? order.suspects.filter(losesContent) : order.suspects),
    others: isExplained ? [] : changing(order.others),
    longShots: isExplained ? [] : changing(order.longShots),
    lastResorts: isExplained ? [] : changing(order.lastResorts),
    isDoubtful,
    holdsOnce: status === 402 || status === 413 || OF_THIS_REQUEST.test(message),
  };
}
