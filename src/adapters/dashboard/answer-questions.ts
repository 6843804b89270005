import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { map, right } from 'fp-ts/lib/Either.js';
import { readRun } from '../../app/dispatch/read-runs.js';
import { reportAttention } from '../../app/reports/report-attention.js';
import { reportModels } from '../../app/reports/report-models.js';
import { reportNow } from '../../app/reports/report-now.js';
import { reportSpend } from '../../app/reports/report-spend.js';
import type { LoadPorts, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { lazyRepositories } from '../lazy-repositories.js';
import type { Reports } from './api.js';
import type { Question } from './question.js';

const LOG_LINES = 40;
const LOG_CHARACTERS = 20_000;

const withEndOfLog = (run: Reports['run']): Reports['run'] => ({
  ...run,
  log: run.log.slice(-LOG_CHARACTERS).trimEnd().split('\n').slice(-LOG_LINES).join('\n'),
});

async function answer(load: LoadPorts, question: Question): Promise<Result<Reports[keyof Reports]>> {
  const ports = await load(
    'capRecords',
    'catalog',
    'clock',
    'configFiles',
    'credentials',
    'adjustmentStore',
    'logins',
    'outcomes',
    'routerProcess',
    'runs',
    'sessions',
    'store',
    'supervisors',
    'team',
    'workTrees',
  );
  switch (question.report) {
    case 'attention':
      return right({ alerts: (await reportAttention(ports, question.project)).alerts });
    case 'now':
      return reportNow(ports, question.project);
    case 'spend':
      return reportSpend(ports, question.project, question.since);
    case 'models':
      return reportModels({ ...ports, repositories: lazyRepositories(load) }, question.project);
    case 'run':
      return map(withEndOfLog)(await readRun(ports, question.id));
  }
}

/** The other end of `createReader`. Runs until the router is gone. */
export async function answerQuestions(ports: LoadPorts): Promise<Result<undefined>> {
  if (!process.connected) return fail('bad-input', 'Only the router runs this command. Run `sonata ui`.');
  process.on('message', (question: Question) => {
    void answer(ports, question)
      .catch((error: unknown) => fail('unavailable', messageOf(error)))
      .then((result) => process.connected && process.send?.(JSON.stringify(result)));
  });
  // Only a privileged process may raise its priority, and the router may have been started with a lower one.
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  await once(process, 'disconnect');
  return right(undefined);
}
