// Runs an adapter in this process, against the real harness in a sandbox.
import { mkdtempSync } from 'node:fs';
import { jest } from '@jest/globals';
import { machinePaths } from '../../../../src/adapters/system/paths.js';
import { harnessBox } from '../harness-box.js';

export async function driven(create, recipe) {
  const { box, gateway, configs } = await harnessBox(recipe);
  // `check` and `discover` start the harness with this process's environment.
  const replaced = jest.replaceProperty(process, 'env', box.env);
  box.defer(() => replaced.restore());
  const harness = create(machinePaths(box.home, {}));

  async function run(task = {}, answer = (_approval, _stop) => false) {
    const [events, approvals, stop] = [[], [], new AbortController()];
    const scratch = mkdtempSync(box.path('scratch-'));
    const outcome = await harness.run(
      {
        directory: box.project,
        scratch,
        env: box.env,
        modelId: recipe.modelId,
        access: 'edit',
        prompt: 'Go.',
        ...task,
      },
      {
        emit: (event) => events.push(event),
        approve: async (approval) => approvals.push(approval) > 0 && answer(approval, () => stop.abort()),
        signal: stop.signal,
      },
    );
    return { outcome, approvals, of: (type) => events.filter((event) => event.type === type) };
  }
  return { box, gateway, configs, harness, run };
}

/** An answer to an approval that cancels the run instead. */
export function cancels(_approval, stop) {
  stop();
  return false;
}
