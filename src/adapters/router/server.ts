import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Router } from '../../app/routing/context.js';
import { messageOf } from '../../domain/problem.js';
import { NO_TOKEN, type Refusal } from '../../domain/routing/refusal.js';
import type { RouterActivity, RunningRouter } from '../../ports/index.js';
import { PAGE_PATH } from '../dashboard/api.js';
import type { Dashboard } from '../dashboard/handler.js';
import { checkToken, isLocal } from './access.js';
import { ACTIVITY_PATH, CONTROL_PREFIX, HEALTH_PATH, STOP_PATH } from './control.js';
import { serveMessages } from './messages.js';
import { Passthrough } from './passthrough.js';
import { errorBody, refuse, sendJson } from './respond.js';

const MESSAGES_PATH = /^\/+v1\/messages(\/count_tokens)?\/?$/;
/** Longer than clients keep an idle connection, so that none is closed just as it is used. */
const IDLE_CONNECTION_MS = 125_000;

const NOT_LOCAL: Refusal = {
  kind: 'forbidden',
  message: 'The router serves only programs on this machine, at 127.0.0.1.',
};

export interface RouterServerOptions {
  /** May still be loading when the first request arrives. */
  readonly router: () => Promise<Router>;
  readonly identity: RunningRouter;
  readonly log: (line: string) => void;
}

/** The HTTP entry: who may ask, and which handler answers. */
export class RouterServer {
  readonly http: Server;
  readonly #passthrough: Passthrough;
  readonly #working = new Set<Promise<void>>();
  #inFlight = 0;
  #dashboard: Dashboard | undefined;

  constructor(private readonly options: RouterServerOptions) {
    this.#passthrough = new Passthrough(
      async () => (await (await options.router()).configFiles.routerSettings()).passthroughUrl,
    );
    this.http = createServer({ noDelay: true, keepAliveTimeout: IDLE_CONNECTION_MS }, (request, response) => {
      this.#inFlight += 1;
      response.once('close', () => {
        this.#inFlight -= 1;
        if (!this.http.listening) this.http.closeIdleConnections();
      });
      const work = this.#handle(request, response)
        .then((refusal) => {
          if (refusal) refuse(response, refusal);
        })
        .catch((error: unknown) => this.#failed(response, error))
        .finally(() => this.#working.delete(work));
      this.#working.add(work);
    });
  }

  /** Gives up the port at once. The server emits `close` when the requests in flight have finished. */
  drain(): void {
    if (this.http.listening) this.http.close();
  }

  /** A call whose client has left is still writing its ledger row. */
  async settled(): Promise<void> {
    await Promise.all(this.#working);
  }

  /** Answers the request, or gives back why not. */
  async #handle(request: IncomingMessage, response: ServerResponse): Promise<Refusal | undefined> {
    const { headers, method, url = '' } = request;
    if (!isLocal(headers) || !url.startsWith('/')) return NOT_LOCAL;
    const [path = ''] = url.split('?', 1);
    const messages = method === 'POST' && MESSAGES_PATH.exec(path);
    if (messages) {
      const router = await this.options.router();
      return serveMessages({ router, passthrough: this.#passthrough, request, response }, messages[1] !== undefined);
    }
    if (path.startsWith(PAGE_PATH)) return this.#page(request, response);
    if (path.startsWith(CONTROL_PREFIX)) return this.#control(`${method ?? ''} ${path}`, request, response);
    if (path === HEALTH_PATH) sendJson(response, 200, { sonata: true, ...this.options.identity });
    else await this.#passthrough.forward(request, response);
    return undefined;
  }

  async #page(request: IncomingMessage, response: ServerResponse): Promise<undefined> {
    const [{ createDashboard }, router] = await Promise.all([import('../dashboard/handler.js'), this.options.router()]);
    await (this.#dashboard ??= createDashboard(router))(request, response);
  }

  async #control(line: string, request: IncomingMessage, response: ServerResponse): Promise<Refusal | undefined> {
    const { clock, credentials, memory } = await this.options.router();
    if ((await checkToken(credentials, request.headers)) !== 'valid') return NO_TOKEN;
    if (line === `POST ${STOP_PATH}`) this.drain();
    else if (line !== `GET ${ACTIVITY_PATH}`) return { kind: 'bad-request', message: 'The router has no such page.' };
    const activity: RouterActivity = {
      inFlight: this.#inFlight - 1,
      cooling: memory.rests.all(clock.now()),
      quotas: memory.quotas.all(clock.now()),
      refused: memory.refused,
    };
    sendJson(response, 200, activity, { connection: 'close' });
    return undefined;
  }

  #failed(response: ServerResponse, error: unknown): void {
    this.options.log(`A request failed unexpectedly: ${(error as Error | undefined)?.stack ?? messageOf(error)}`);
    if (response.headersSent) response.destroy();
    else sendJson(response, 500, errorBody('api_error', `sonata failed unexpectedly: ${messageOf(error)}`));
  }
}
