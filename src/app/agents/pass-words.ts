import { count, percent } from '../wording/words.js';
import type { Advice } from './advice.js';
import type { PassRecord } from './pass-record.js';

export const passedInWords = ({ passed, tasks }: PassRecord): string =>
  `passed ${percent(passed / tasks)} of ${count(tasks, 'task')}`;

export const sourcesInWords = ({ sources }: PassRecord): string =>
  Object.entries(sources)
    .flatMap(([source, tasks]) => (tasks > 0 ? `${tasks} by ${source}` : []))
    .join(', ');

export const adviceInWords = ({ basis, order }: Advice): string =>
  `${basis === 'ledger' ? 'Your own figures suggest' : 'The benchmark would order them'}: ${order.join(', ')}.`;
