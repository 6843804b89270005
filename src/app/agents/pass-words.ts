import { count, percent } from '../wording/words.js';
import type { PassRecord } from './pass-record.js';

export const passedInWords = ({ passed, tasks }: PassRecord): string =>
  `passed ${percent(passed / tasks)} of ${count(tasks, 'task')}`;

export const sourcesInWords = ({ sources }: PassRecord): string =>
  Object.entries(sources)
    .flatMap(([source, tasks]) => (tasks > 0 ? `${tasks} by ${source}` : []))
    .join(', ');
