import { existsSync } from 'node:fs';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Needs, RunningRouter } from '../../ports/index.js';
import { HEALTH_PATH, proofOf, type Health } from '../router-process/proof.js';
import { isLocal } from './access.js';
import { sendJson } from './respond.js';

export const isHealthCheck = ({ url = '', headers }: IncomingMessage): boolean =>
  url.split('?', 1)[0] === HEALTH_PATH && isLocal(headers);

export interface HealthOptions extends Needs<'credentials'> {
  readonly http: Server;
  readonly identity: RunningRouter;
  /** Resolves to the router's record once that is written, or to nothing if it cannot be. */
  readonly recorded: Promise<string | undefined>;
}

export async function answerHealthCheck(
  { http, identity, recorded, credentials }: HealthOptions,
  { url = '' }: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const record = await recorded;
  const isStateGone = record !== undefined && !existsSync(record);
  const token = isStateGone ? undefined : await credentials.routerToken();
  const challenge = new URLSearchParams(url.slice(HEALTH_PATH.length)).get('challenge');
  // Once the port is given up, its next holder could relay a challenge over a connection that it kept open.
  const proof =
    challenge && http.listening && token?._tag === 'Right' ? proofOf(token.right, challenge, identity) : null;
  const health: Health = { ...identity, proof, isStateGone };
  sendJson(response, 200, { sonata: true, ...health });
}
