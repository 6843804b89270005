import { right } from 'fp-ts/lib/Either.js';
import type {
  Access,
  DiscoveredModel,
  Harness,
  HarnessFinding,
  HarnessHost,
  HarnessOutcome,
  HarnessTask,
  Result,
} from '../../src/ports/index.js';

export type HarnessScript = (host: HarnessHost, task: HarnessTask) => HarnessOutcome | Promise<HarnessOutcome>;

/** A harness in which each model follows a script. */
export class ScriptedHarness implements Harness {
  usage: Harness['usage'] = 'per-call';
  readonly tasks: HarnessTask[] = [];
  readonly refused = new Set<Access>();
  /** By model id. */
  readonly scripts = new Map<string, HarnessScript>();

  refusalOf(access: Access): string | undefined {
    return this.refused.has(access) ? `it cannot enforce ${access}` : undefined;
  }

  async run(task: HarnessTask, host: HarnessHost): Promise<HarnessOutcome> {
    this.tasks.push(task);
    host.emit({ type: 'running', modelId: task.modelId, level: task.level });
    return (
      (await this.scripts.get(task.modelId)?.(host, task)) ?? { kind: 'finished', report: `From ${task.modelId}.` }
    );
  }

  isInstalled(): Promise<boolean> {
    return Promise.resolve(true);
  }

  check(): Promise<HarnessFinding[]> {
    return Promise.resolve([]);
  }

  discover(): Promise<Result<DiscoveredModel[]>> {
    return Promise.resolve(right([]));
  }
}
