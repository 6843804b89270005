import type { CatalogSource, CatalogSummary, CatalogUpdate } from '../../../app/catalog/update-catalog.js';
import { count, duration } from '../../../app/wording/words.js';
import { groupBy } from '../../../domain/money/tally.js';
import type { Terminal } from '../../terminal/terminal.js';

const LABELS: Readonly<Record<CatalogSource, string>> = {
  models: 'models.dev',
  scores: 'Benchmark',
  jevBench: 'JevBench',
};

const age = (fetchedAt: number): string => `fetched ${duration(Date.now() - fetchedAt)} ago`;

function cacheLines({ models, scores, jevBench }: CatalogSummary): string[] {
  const listed = models && `${count(models.models, 'model')} of ${count(models.providers, 'provider')}`;
  const scored = scores && `${count(scores.rows, 'result')} for ${count(scores.models, 'model')}`;
  return [
    `${LABELS.models}: ${models ? `${listed}, ${age(models.fetchedAt)}` : 'nothing is cached'}`,
    `${LABELS.scores}: ${scores ? `${scored}, ${age(scores.fetchedAt)}` : 'nothing is cached'}`,
    ...(scores ? [scores.credit] : []),
    ...(jevBench
      ? [`${LABELS.jevBench} ${jevBench.revision}: ${count(jevBench.systems, 'system')}, ${age(jevBench.fetchedAt)}`]
      : []),
  ];
}

export function catalogView(summary: CatalogSummary): string {
  if (!summary.models && !summary.scores) return 'No catalog is cached. Run `sonata catalog update`.';
  const fix = summary.models && summary.scores ? [] : ['Run `sonata catalog update`.'];
  return [...cacheLines(summary), ...fix].join('\n');
}

function refusalLines({ refused }: CatalogUpdate, { paint }: Terminal): string[] {
  return [...groupBy(refused, ({ path }) => path)].flatMap(([path, found]) => [
    '',
    paint('yellow', `${path} is refused until these have an effort level:`),
    ...[...groupBy(found, ({ message }) => message)].flatMap(([message, places]) => [
      `  ${message}`,
      `    It is in ${places.map(({ role, tier }) => `${role}.${tier}`).join(', ')}.`,
    ]),
  ]);
}

export function updateView(update: CatalogUpdate, terminal: Terminal): string {
  const failures = update.sources.flatMap(({ source, error }) =>
    error === undefined ? [] : `${terminal.paint('red', `${LABELS[source]} not updated:`)} ${error}`,
  );
  return [...failures, ...cacheLines(update), ...refusalLines(update, terminal)].join('\n');
}
