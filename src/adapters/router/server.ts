import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { StatusLinePorts } from '../../app/reports/report-status-line.js';
import { NO_TOKEN, type Refusal } from '../../domain/routing/refusal.js';
import type { Router } from '../../domain/routing/router.js';
import type { RouterActivity } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { ACTIVITY_PATH, CONTROL_PREFIX, PAGE_PATH, STATUS_LINE_PATH, STOP_PATH } from '../router-process/control.js';
import { checkToken, isLocal } from './access.js';
import { MemoryLimit } from './memory-limit.js';
import { serveMessages } from './messages.js';
import { Passthrough } from './passthrough.js';
import { errorBody, refuse, sendJson } from './respond.js';
import { serveStatusLine } from './status-line.js';

const MESSAGES_PATH = /^\/+v1\/messages(\/count_tokens)?\/?$/;

const NOT_LOCAL: Refusal = {
  kind: 'forbidden',
  message: 'The router serves only programs on this machine, at 127.0.0.1.',
};

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface RouterServerOptions {
  readonly router: Router;
  readonly ports: StatusLinePorts;
  /** Loads what answers under `PAGE_PATH`, when that is first asked for. */
  readonly loadPage: () => Promise<Handler>;
  readonly log: (line: string) => void;
}

/** The HTTP entry: who may ask, and which handler answers. */
export class RouterServer {
  readonly #passthrough: Passthrough;
  readonly #memory: MemoryLimit;
  readonly #working = new Set<Promise<void>>();
  #inFlight = 0;
  #page: Promise<Handler> | undefined;

  constructor(
    private readonly http: Server,
    private readonly options: RouterServerOptions,
  ) {
    this.#memory = new MemoryLimit(options.ports.clock);
    this.#passthrough = new Passthrough(async () => (await options.ports.configFiles.routerSettings()).passthroughUrl);
  }

  accept(request: IncomingMessage, response: ServerResponse): void {
    // Its client left while the router was loading.
    if (response.destroyed) return;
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
      const { router, ports } = this.options;
      const exchange = { router, ports, passthrough: this.#passthrough, request, response };
      return this.#memory.withShare((share) => serveMessages({ ...exchange, share }, messages[1] !== undefined));
    }
    if (path.startsWith(PAGE_PATH)) return this.#servePage(request, response);
    if (path.startsWith(CONTROL_PREFIX)) return this.#control(`${method ?? ''} ${path}`, request, response);
    await this.#passthrough.forward(request, response);
    return undefined;
  }

  async #servePage(request: IncomingMessage, response: ServerResponse): Promise<undefined> {
    const page = await (this.#page ??= this.options.loadPage());
    await page(request, response);
  }

  async #control(line: string, request: IncomingMessage, response: ServerResponse): Promise<Refusal | undefined> {
    const { router, ports } = this.options;
    if ((await checkToken(ports.credentials, request.headers)) !== 'valid') return NO_TOKEN;
    if (line === `GET ${STATUS_LINE_PATH}`) return serveStatusLine(ports, request, response);
    if (line === `POST ${STOP_PATH}`) this.http.close();
    else if (line !== `GET ${ACTIVITY_PATH}`) return { kind: 'bad-request', message: 'The router has no such page.' };
    const activity: RouterActivity = { inFlight: this.#inFlight - 1, ...router.activity() };
    sendJson(response, 200, activity, { connection: 'close' });
    return undefined;
  }

  #failed(response: ServerResponse, error: unknown): void {
    this.options.log(`A request failed unexpectedly: ${(error as Error | undefined)?.stack ?? messageOf(error)}`);
    if (response.headersSent) response.destroy();
    else sendJson(response, 500, errorBody('api_error', `sonata failed unexpectedly: ${messageOf(error)}`));
  }
}
