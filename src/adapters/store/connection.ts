import { statSync } from 'node:fs';
import type { Knex } from 'knex';
import { openDatabase } from './database.js';

interface Opened {
  readonly database: Knex;
  readonly inode: number | undefined;
}

/** The ledger at a path, opened on first use, and again after a failure or when the file has been replaced. */
export class Connection {
  #opening: Promise<Opened> | undefined;

  constructor(private readonly filename: string) {}

  async open(): Promise<Knex> {
    const opening = (this.#opening ??= this.#openAfter(undefined));
    const { database, inode } = await opening.catch((error: unknown) => {
      if (this.#opening === opening) this.#opening = undefined;
      throw error;
    });
    if (inode === this.#inode()) return database;
    if (this.#opening === opening) this.#opening = this.#openAfter(database);
    return this.open();
  }

  async close(): Promise<void> {
    await (await this.#opening?.catch(() => undefined))?.database.destroy();
  }

  async #openAfter(stale: Knex | undefined): Promise<Opened> {
    await stale?.destroy();
    return { database: await openDatabase(this.filename), inode: this.#inode() };
  }

  #inode(): number | undefined {
    return statSync(this.filename, { throwIfNoEntry: false })?.ino;
  }
}
