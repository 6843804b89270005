import { parse } from 'csv-parse/sync';
import { unzipSync } from 'fflate';
import { chain, isRight, map, right } from 'fp-ts/lib/Either.js';
import { USUAL_MIX } from '../../domain/ranking/token-mix.js';
import type { FetchRequest, Http, Result, ScoreRow, TokenMix } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { download } from './download.js';
import type { FetchedScores } from './score-source.js';

const EPOCH_URL = 'https://epoch.ai/data';
const ARCHIVE = 'benchmark_data.zip';
const MOST_UNZIPPED_BYTES = 8 * 2 ** 20;

const BOARD = 'eci_scores.csv';
const CREDIT = 'Scores: Epoch Capabilities Index, by Epoch AI (epoch.ai/benchmarks, CC BY 4.0)';
const COLUMNS = { name: 'Model', score: 'eci', date: 'date' };

type CsvRow = Readonly<Record<string, string | undefined>>;

/** A snapshot is named as in `Nova 2 (Jul 2026)`, where its id has the whole date. */
const SNAPSHOT = /\s*\([a-z]{3,9}\.? 20\d\d\)$/i;

function rowOf(cells: CsvRow): ScoreRow | undefined {
  const name = cells[COLUMNS.name];
  const score = Number(cells[COLUMNS.score] || NaN);
  if (!name || !Number.isFinite(score)) return undefined;
  const [releaseDate] = /^\d{4}-\d\d-\d\d/.exec(cells[COLUMNS.date] ?? '') ?? [];
  const model = releaseDate ? name.replace(SNAPSHOT, ` ${releaseDate}`) : name;
  return { model, effort: 'default', score, releaseDate };
}

function creditFor(own: TokenMix | undefined): string {
  const { cacheRead, input, output } = own ?? USUAL_MIX;
  const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;
  const mix = `${percent(cacheRead)} cached, ${percent(input)} fresh, ${percent(output)} output`;
  return `${CREDIT}. A task is 1M tokens at ${own ? 'your own mix of ' : ''}${mix}. ~ marks an estimate.`;
}

const unreadable = (cause: string): Result<never> =>
  fail('unavailable', `Epoch AI's data cannot be read: ${cause}. Try again later, or update sonata.`);

function boardIn(archive: Uint8Array): Result<Uint8Array> {
  let isFound = false;
  try {
    const files = unzipSync(archive, {
      filter({ name, originalSize }) {
        if (isFound || name.split('/').at(-1) !== BOARD || originalSize > MOST_UNZIPPED_BYTES) return false;
        return (isFound = true);
      },
    });
    const [file] = Object.values(files);
    return file ? right(file) : unreadable(`it has no ${BOARD} of up to ${MOST_UNZIPPED_BYTES / 2 ** 20} MB`);
  } catch {
    return unreadable('it is not a zip of CSV files');
  }
}

function rowsIn(file: Uint8Array): Result<ScoreRow[]> {
  let table: CsvRow[];
  try {
    table = parse<CsvRow>(file, {
      columns: true,
      bom: true,
      trim: true,
      skip_empty_lines: true,
      relax_column_count: true,
    });
  } catch {
    return unreadable(`${BOARD} is not CSV`);
  }
  const [first] = table;
  const missing = first && [COLUMNS.name, COLUMNS.score].find((column) => !(column in first));
  if (missing) return unreadable(`${BOARD} has no column "${missing}"`);
  const rows = table.flatMap((cells) => rowOf(cells) ?? []);
  return rows.length > 0 ? right(rows) : unreadable(`${BOARD} has no row with a score`);
}

export async function fetchEpoch(
  http: Http,
  onProgress: FetchRequest['onProgress'],
  ownMix: TokenMix | undefined,
): Promise<Result<FetchedScores>> {
  const fetch = (name: string): Promise<Result<Uint8Array>> =>
    download(http, { url: `${EPOCH_URL}/${name}`, onProgress });
  const zipped = chain(rowsIn)(chain(boardIn)(await fetch(ARCHIVE)));
  // Files have moved within the archive, and the index is also published alone.
  const alone = isRight(zipped) ? zipped : chain(rowsIn)(await fetch(BOARD));
  const board = { source: 'epoch', credit: creditFor(ownMix), index: { mix: ownMix ?? USUAL_MIX } } as const;
  return map((rows: ScoreRow[]) => ({ ...board, rows }))(isRight(alone) ? alone : zipped);
}
