import { flatMap, right } from 'fp-ts/lib/Either.js';
import { surroundingsWithoutLogins, type Surroundings } from '../../domain/config/surroundings.js';
import { agentWorker, runWorker, CapGuard } from '../../domain/money/cap-guard.js';
import type { CapPorts } from '../../domain/money/config-edits.js';
import type { Needs, Result, RunOrder } from '../../ports/index.js';

/** A run is bound by the caps of whoever started it, which is a run or an agent. */
export const capGuardOf = (ports: CapPorts, { id, directory, session, parentAgent }: RunOrder): CapGuard =>
  new CapGuard(ports, runWorker(id), directory, [runWorker(parentAgent ?? ''), agentWorker(session, parentAgent)]);

/** The configs of a run's folder as they are now, with all else that binds it. */
export async function boundSurroundings(
  ports: CapPorts & Needs<'catalog'>,
  guard: CapGuard,
  directory: string,
): Promise<Result<Surroundings>> {
  const source = await ports.configFiles.forDirectory(directory);
  const around = source._tag === 'Left' ? source : await surroundingsWithoutLogins(ports, source.right);
  if (around._tag === 'Left') return around;
  return flatMap(await guard.alsoBinding(around.right), (alsoBinding) => right({ ...around.right, alsoBinding }));
}
