import { isAbsolute } from 'node:path';
import * as t from 'io-ts';
import { PERIODS } from './api.js';

const Question = t.union([
  t.strict({ report: t.keyof({ attention: null, now: null, models: null }), project: t.string }),
  t.strict({ report: t.literal('spend'), project: t.string, since: t.string }),
  t.strict({ report: t.literal('run'), id: t.string }),
]);
export type Question = t.TypeOf<typeof Question>;

/** Without a project, the root folder stands for none, so the machine's config applies. */
export function questionOf(report: string, query: URLSearchParams): Question | undefined {
  const decoded = Question.decode({ project: '/', ...Object.fromEntries(query), report });
  if (decoded._tag === 'Left') return undefined;
  const question = decoded.right;
  if ('project' in question && (!isAbsolute(question.project) || question.project.includes('\0'))) return undefined;
  return 'since' in question && !PERIODS.some((since) => since === question.since) ? undefined : question;
}
