import { isLeft } from 'fp-ts/lib/Either.js';
import { aliasOf } from '../../../domain/config/agent-name.js';
import { surroundingsOf } from '../../../domain/config/surroundings.js';
import { tierAgents } from '../../../domain/delegation/agents.js';
import { headerIn, PROJECT_HEADER, TOKEN_HEADER } from '../../client/client-env.js';
import { variablesInEffect } from '../../client/client-layers.js';
import { findRouter } from '../../router/control-router.js';
import { problemOf } from '../../router/router-problem.js';
import type { Check } from '../check.js';
import { failure, fine, orFine, run } from '../finding.js';
import { fileDisablingHooks, routeOnCommand, routingLayer } from './client.js';

const NAME = 'router';

export const checkRouter: Check = async (ports, { loaded, client }) => {
  const { sonataVersion } = ports.probes;
  const [{ router: running, port, taken }, routed] = [await findRouter(ports), routingLayer(client)];
  if (!running && !routed && isLeft(loaded) && loaded.left.kind === 'no-config') return [];
  const problem = taken ?? (running && problemOf(running));
  if (problem) return [failure(NAME, problem.cause, problem.fix)];

  if (running) {
    const problems = [
      running.port !== port && `it serves on port ${running.port}, and the config says ${port}`,
      running.version !== sonataVersion && `it is sonata ${running.version}, and this is ${sonataVersion}`,
    ].flatMap((problem) => (problem ? failure(NAME, problem, run('sonata restart')) : []));
    return orFine(problems, NAME, `up on port ${port} (pid ${running.pid})`);
  }
  if (!routed) return [fine(NAME, `down; \`sonata code\` starts it on port ${port}`)];
  return client.layers.some(({ hasHooks }) => hasHooks) && !fileDisablingHooks(client)
    ? [fine(NAME, `down; the hooks start it on port ${port}`)]
    : [failure(NAME, 'down, and no hook will start it', run('sonata serve --daemon'))];
};

/** The token goes only to this user's own router, whatever URL the settings name. */
export const checkToken: Check = async (ports, { directory, client, loaded }) => {
  const [running, routed] = [await ports.routerProcess.find(), routingLayer(client)];
  if (!running || running.fault || !routed || isLeft(loaded)) return [];
  const [agent] = tierAgents(loaded.right.config);
  if (!agent || isLeft(await surroundingsOf(ports, loaded.right))) return [];
  const answer = await ports.probes.countTokens(running.port, aliasOf(agent), {
    [TOKEN_HEADER]: headerIn(variablesInEffect(client.layers), TOKEN_HEADER) ?? '',
    // In a session, the hooks' record of its folder beats this header.
    [PROJECT_HEADER]: encodeURIComponent(directory),
  });
  if (!isLeft(answer)) return [fine('token', 'the router accepts the one in the settings')];
  const command = answer.left.kind === 'conflict' ? routeOnCommand(routed) : 'sonata restart';
  const [cause] = answer.left.message.split(/\.\s/, 1);
  return [failure('token', `the router did not accept a request with these settings: ${cause ?? ''}`, run(command))];
};
