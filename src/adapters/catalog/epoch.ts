import { parse } from 'csv-parse/sync';
import { unzipSync } from 'fflate';
import { chain, right } from 'fp-ts/lib/Either.js';
import type { FetchRequest, Http, Result, ScoreRow } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { download } from './download.js';
import { costOf, isScore, levelIn, type FetchedScores } from './score-source.js';

const EPOCH_URL = 'https://epoch.ai/data/benchmark_data.zip';
const MOST_UNZIPPED_BYTES = 8 * 2 ** 20;

/** The one board in the archive that has a cost and an effort level for agentic coding, under a single harness. */
const BOARD = 'deepswe_external.csv';
const CREDIT = 'Scores: DeepSWE by Datacurve, via Epoch AI (epoch.ai/benchmarks)';
const COLUMNS = { id: 'Model version', score: 'Pass@1', cost: 'Mean cost (USD)', effort: 'Reasoning effort' };

type CsvRow = Readonly<Record<string, string | undefined>>;

const numberIn = (cell: string | undefined): number | undefined => (cell ? Number(cell) : undefined);

/** An id is `<model>` or `<model>_<setting>`, where the setting is a level, `unknown` or a thinking budget. */
function rowOf(cells: CsvRow): ScoreRow | undefined {
  const [, model, setting = ''] = /^(.+?)(?:_([a-z]+|\d+k))?$/i.exec(cells[COLUMNS.id] ?? '') ?? [];
  const share = numberIn(cells[COLUMNS.score]);
  const score = share && Math.round(share * 10_000) / 100;
  if (!model || !isScore(score)) return undefined;
  const effort = levelIn(cells[COLUMNS.effort] ?? '') ?? levelIn(setting) ?? 'default';
  return { model, effort, score, costPerTaskUsd: costOf(numberIn(cells[COLUMNS.cost])) };
}

const unreadable = (cause: string): Result<never> =>
  fail('unavailable', `Epoch AI's data cannot be read: ${cause}. Try again later, or update sonata.`);

function boardIn(archive: Uint8Array): CsvRow[] | undefined {
  let isFound = false;
  const files = unzipSync(archive, {
    filter({ name, originalSize }) {
      if (isFound || name.split('/').at(-1) !== BOARD || originalSize > MOST_UNZIPPED_BYTES) return false;
      return (isFound = true);
    },
  });
  const [file] = Object.values(files);
  return (
    file &&
    parse<CsvRow>(file, { columns: true, bom: true, trim: true, skip_empty_lines: true, relax_column_count: true })
  );
}

function readEpoch(archive: Uint8Array): Result<FetchedScores> {
  let table: CsvRow[] | undefined;
  try {
    table = boardIn(archive);
  } catch {
    return unreadable('it is not a zip of CSV files');
  }
  if (!table) return unreadable(`it has no ${BOARD} of up to ${MOST_UNZIPPED_BYTES / 2 ** 20} MB`);
  const [first] = table;
  const missing = first && [COLUMNS.id, COLUMNS.score, COLUMNS.cost].find((column) => !(column in first));
  if (missing) return unreadable(`${BOARD} has no column "${missing}"`);
  const rows = table.flatMap((cells) => rowOf(cells) ?? []);
  if (!rows.some((row) => row.costPerTaskUsd)) return unreadable(`${BOARD} has no row with a score and a cost`);
  return right({ source: 'epoch', credit: CREDIT, rows });
}

export const fetchEpoch = async (http: Http, onProgress: FetchRequest['onProgress']): Promise<Result<FetchedScores>> =>
  chain(readEpoch)(await download(http, { url: EPOCH_URL, onProgress }));
