import { isLeft } from 'fp-ts/lib/Either.js';
import type { CustomHarness, Harness } from '../../../ports/index.js';
import { findProgram } from '../../system/find-program.js';
import { permit } from '../acp/permissions.js';
import { runAcp } from '../acp/run.js';
import { fillArguments, mentions } from './command-line.js';
import { declaredHarness, notFound, UNKNOWN_MODEL } from './declared.js';

export function createDeclaredAcp(name: string, declared: CustomHarness): Harness {
  const common = declaredHarness(name, declared);
  return {
    ...common,
    async run(task, host) {
      const refusal = common.refusalOf(task.access);
      const command = findProgram(declared.command[0] ?? '', task.env);
      if (refusal || !command) return { kind: 'failed', message: refusal ?? notFound(name, declared) };
      const args = fillArguments(declared.command, { model: task.modelId, effort: task.level });
      if (isLeft(args)) return { kind: 'failed', message: `${name}: ${args.left.message}` };
      return runAcp(
        {
          name,
          launch: { command, args: args.right, cwd: task.directory, env: task.env },
          prompt: task.prompt,
          assumed: {
            modelId: mentions(declared.command, 'model') ? task.modelId : UNKNOWN_MODEL,
            level: mentions(declared.command, 'effort') ? task.level : undefined,
          },
          failure: new AbortController().signal,
          permit: (call) => permit(call, task, host),
        },
        task,
        host,
      );
    },
  };
}
