import { messageOf, type Problem } from '../../../ports/problem.js';

/** What went wrong and what to do, without the SQL that knex puts in front. */
export const explain = (error: unknown): Problem => ({
  kind: 'busy',
  message: `${messageOf(error).split(' - ').at(-1)}.`,
});
