import assert from 'node:assert';
import { Socket } from 'node:net';
import type { Client, QueryConfig, QueryResult } from 'pg';
import { errorCode } from '../../system/read-file.js';
import { DatabaseFailure, isFromServer, timedOut, Unusable } from './explain.js';

/** What knex uses of a client from pg's pool. */
interface Turn {
  query(query: QueryConfig, done: (error: unknown, result?: QueryResult) => void): void;
  release(isSpoiled: boolean): void;
}

function socketOf({ connection: { stream } }: Client): Socket {
  assert(stream instanceof Socket);
  return stream;
}

/** A server that has become read-only is left too: the URL may lead to a new primary by now. */
const endsConnection = (error: unknown): boolean =>
  isFromServer(error) ? /^(08|57P|25006|25P03)/.test(errorCode(error) ?? '') : !(error instanceof Unusable);

/**
 * One connection, which callers take in turns. In knex's pool and in pg's, each caller that waits would meet a dead
 * server anew, and wait out a time limit of its own.
 */
export class PoolOfOne {
  #client: Client | undefined;
  #queue: Promise<void> = Promise.resolve();
  #lastBreak: DatabaseFailure | undefined;
  readonly #closed = new AbortController();

  constructor(
    private readonly open: (closed: AbortSignal) => Promise<Client>,
    private readonly database: string,
    private readonly queryMs: number,
  ) {}

  async connect(): Promise<Turn> {
    const [earlier, knownBreak] = [this.#queue, this.#lastBreak];
    let pass = (): void => undefined;
    this.#queue = new Promise((resolve) => (pass = resolve));
    await earlier;
    try {
      if (this.#lastBreak && this.#lastBreak !== knownBreak) throw this.#lastBreak;
      return this.#turn((this.#client ??= await this.#reopen()), pass);
    } catch (error) {
      pass();
      throw error;
    }
  }

  /** Fails what is under way, and waits for no server. */
  end(): Promise<void> {
    this.#closed.abort(new Unusable('sonata has closed its connection. Try again.'));
    if (this.#client) this.#drop(this.#client);
    return Promise.resolve();
  }

  async #reopen(): Promise<Client> {
    try {
      const client = await this.open(this.#closed.signal);
      client.on('error', () => this.#drop(client));
      // While a query runs, its timer keeps the process alive.
      socketOf(client).unref();
      return client;
    } catch (error) {
      throw (this.#lastBreak = new DatabaseFailure(error, this.database));
    }
  }

  #turn(client: Client, pass: () => void): Turn {
    // A transaction's rollback must not hide why the connection broke.
    let broke: DatabaseFailure | undefined;
    return {
      query: (query, done) => {
        if (broke) return done(broke);
        const timer = setTimeout(() => socketOf(client).destroy(timedOut(this.queryMs)), this.queryMs);
        client
          .query(query)
          .finally(() => clearTimeout(timer))
          .then(
            (result) => done(undefined, result),
            (error: unknown) => {
              const failure = new DatabaseFailure(error, this.database);
              if (endsConnection(error)) {
                this.#lastBreak = broke = failure;
                this.#drop(client);
              }
              done(failure);
            },
          );
      },
      release: (isSpoiled) => {
        if (isSpoiled) this.#drop(client);
        pass();
      },
    };
  }

  #drop(client: Client): void {
    if (this.#client !== client) return;
    this.#client = undefined;
    void client.end();
    socketOf(client).destroySoon();
  }
}
