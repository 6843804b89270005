import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { serve } from '../test/support/routed.js';
import type { Sandbox } from '../test/support/sandbox.js';

const HOUR_MS = 3_600_000;

/** A router, and what a machine can do to it. Each disruption is over when its promise is. */
export class DisruptedRouter {
  #router: Awaited<ReturnType<typeof serve>> | undefined;

  constructor(private readonly box: Sandbox) {
    const offset = `Number(require('fs').readFileSync(${JSON.stringify(box.path('offset'))}, 'utf8'))`;
    box.write('clock.cjs', `const { now } = Date; Date.now = () => now() + ${offset};`);
    this.#setClock(0);
  }

  get pid(): number | undefined {
    return this.#router?.child.pid;
  }

  async start(): Promise<void> {
    this.#router = await serve(this.box, { env: { NODE_OPTIONS: `--require ${this.box.path('clock.cjs')}` } });
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    this.#router?.child.kill(signal);
    await this.#router?.closed;
  }

  /** Those that the router must outlive. A report runs during each, on the true clock. */
  readonly disruptions = [
    () => this.#stepClock(-HOUR_MS),
    () => this.#lockLedger(),
    () => this.#stepClock(HOUR_MS),
    () => this.#freeze(),
    () => this.#fillDisk(),
  ];

  async #reportWithin(ms: number): Promise<void> {
    await Promise.all([sleep(ms), sleep(1000).then(() => this.box.sonata(['usage']))]);
  }

  #setClock(offset: number): void {
    this.box.write('offset.new', String(offset));
    renameSync(this.box.path('offset.new'), this.box.path('offset'));
  }

  async #stepClock(offset: number): Promise<void> {
    this.#setClock(offset);
    await this.#reportWithin(2000);
    this.#setClock(0);
  }

  async #lockLedger(): Promise<void> {
    const ledger = new Database(`${this.box.state}/ledger.db`).exec('begin immediate');
    await this.#reportWithin(7000);
    ledger.close();
  }

  /** For long enough that the report lets its lease lapse. */
  async #freeze(): Promise<void> {
    this.#router?.child.kill('SIGSTOP');
    await this.#reportWithin(6000);
    this.#router?.child.kill('SIGCONT');
  }

  /** A file size limit of nothing fails every write, and needs no privilege. */
  async #fillDisk(): Promise<void> {
    const limit = (bytes: string): unknown => execFileSync('prlimit', [`--pid=${this.pid}`, `--fsize=${bytes}:`]);
    limit('0');
    await this.#reportWithin(3000);
    limit('unlimited');
  }
}
