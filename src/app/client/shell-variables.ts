import type { Needs, Result, Variables } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { findRouter } from '../router/control-router.js';
import { inFull } from '../router/router-problem.js';
import { sessionVariables, type RoutingPorts } from './client-variables.js';

/** No hook guards the client that these point at the port, so they are withheld while a stranger holds it. */
export async function shellVariables(
  ports: RoutingPorts & Needs<'routerProcess'>,
  directory: string,
): Promise<Result<Variables>> {
  const { taken } = await findRouter(ports);
  return taken ? fail('conflict', inFull(taken)) : sessionVariables(ports, directory);
}
