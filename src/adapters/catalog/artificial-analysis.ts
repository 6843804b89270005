import { right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { LEVELS } from '../../domain/config/effort.js';
import type { FetchRequest, Http, Result, ScoreRow } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { orNull, parseJson } from '../system/outside-data.js';
import { download } from './download.js';
import { costOf, isScore, levelIn, type FetchedScores } from './score-source.js';

const MODELS_URL = 'https://artificialanalysis.ai/api/v2/language/models/free';
/** The list has about four, and a free key gets 100 requests a day. */
const MOST_PAGES = 20;

const BAD_KEY =
  'It refused the key. Replace it with `sonata auth add artificialanalysis`, ' +
  "or use Epoch AI's scores after `sonata auth remove artificialanalysis`.";
const EXPLANATIONS = { 401: BAD_KEY, 403: BAD_KEY, 429: "The key's daily requests are used up. Try again tomorrow." };

const Page = t.intersection([
  t.type({ data: t.UnknownArray, pagination: t.type({ has_more: t.boolean }) }),
  t.partial({ intelligence_index_version: orNull(t.union([t.string, t.number])) }),
]);
const Model = t.intersection([
  t.type({ slug: t.string, name: t.string, evaluations: t.UnknownRecord }),
  t.partial({
    artificial_analysis_intelligence_index_cost: orNull(
      t.partial({ cost_per_task: orNull(t.partial({ total_cost: orNull(t.number) })) }),
    ),
  }),
]);
type Page = t.TypeOf<typeof Page>;
type Model = t.TypeOf<typeof Model>;

/** The first that has results is used for every row, since two indexes do not compare. */
const INDEXES = ['Intelligence', 'Agentic', 'Coding'];

const SETTINGS = /\([^()]*\)/g;
const SETTING_WORDS = [...LEVELS, 'adaptive', 'effort', 'non', 'reasoning', 'thinking'];

/** The slug without the setting at its end. A word of the model's own name, as in `Mistral Medium`, is no setting. */
function familyOf({ slug, name }: Model): string {
  const own = name
    .replace(SETTINGS, '')
    .toLowerCase()
    .split(/[^a-z]+/);
  const words = slug.split('-');
  const isOwn = (word: string, place: number): boolean => own.includes(word) && words.indexOf(word) === place;
  const last = words.findLastIndex((word, place) => !SETTING_WORDS.includes(word) || isOwn(word, place));
  return words.slice(0, last + 1).join('-');
}

function rowOf(model: Model, index: string): ScoreRow | undefined {
  const score = model.evaluations[`artificial_analysis_${index.toLowerCase()}_index`];
  const family = familyOf(model);
  if (!family || !isScore(score)) return undefined;
  return {
    model: family,
    effort: levelIn(model.name.match(SETTINGS)?.join(' ') ?? '') ?? 'default',
    score,
    costPerTaskUsd: costOf(model.artificial_analysis_intelligence_index_cost?.cost_per_task?.total_cost),
    isDefault: family === model.slug,
  };
}

const unreadable = (cause: string): Result<never> =>
  fail('unavailable', `Artificial Analysis ${cause}. Try again later.`);

function readPages(pages: readonly Page[]): Result<FetchedScores> {
  const [version, ...others] = new Set(pages.map((page) => page.intelligence_index_version));
  if (others.length > 0) return unreadable('changed its index version between pages');
  const models = pages.flatMap((page) => page.data).filter(Model.is);
  for (const index of INDEXES) {
    const rows = models.flatMap((model) => rowOf(model, index) ?? []);
    const edition = /^v?(\d[\d.]{0,8})$/.exec(String(version))?.[1];
    const credit = `Scores: Artificial Analysis ${index} Index${edition ? ` ${edition}` : ''} (artificialanalysis.ai)`;
    if (rows.some((row) => row.costPerTaskUsd)) return right({ source: 'artificial-analysis', credit, rows });
  }
  return unreadable('sent no model with a score and a cost per task');
}

export async function fetchArtificialAnalysis(
  http: Http,
  key: string,
  onProgress: FetchRequest['onProgress'],
): Promise<Result<FetchedScores>> {
  const pages: Page[] = [];
  let earlierBytes = 0;
  const request = {
    headers: { 'x-api-key': key },
    onProgress: ({ receivedBytes }) => onProgress?.({ receivedBytes: earlierBytes + receivedBytes }),
  } satisfies Partial<FetchRequest>;
  while (pages.length < MOST_PAGES) {
    const body = await download(http, { ...request, url: `${MODELS_URL}?page=${pages.length + 1}` }, EXPLANATIONS);
    if (body._tag === 'Left') return body;
    const page = parseJson(new TextDecoder().decode(body.right));
    if (!Page.is(page)) return unreadable('sent something that is not its list of models');
    pages.push(page);
    earlierBytes += body.right.length;
    if (!page.pagination.has_more) return readPages(pages);
  }
  return unreadable(`has more than ${MOST_PAGES} pages of models`);
}
