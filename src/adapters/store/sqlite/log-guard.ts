// SQLite applies whatever write-ahead log lies beside a database, so the log of a damaged ledger would ruin the backup
// that takes its place. Each write therefore counts up a stamp in the header, which shows what a log continues.
import { randomInt } from 'node:crypto';
import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import type { Database } from 'better-sqlite3';

// The offsets are those of https://www.sqlite.org/fileformat2.html. The stamp is the "user version".
const HEADER = { bytes: 100, magic: 'SQLite format 3', stamp: 60 };
const LOG = { pageSize: 8, salt: 16, frame: 32, frameSalt: 40, page: 56 };
const STAMPS = 2 ** 31;

const stampOf = (connection: Database): number => connection.prepare('PRAGMA user_version').pluck().get() as number;

/** Starts a new ledger's stamps at random, so that no other ledger's log fits it. */
export function stampNew(connection: Database): void {
  const start = connection.transaction(() => {
    // Another process may have got there first, and a jump within a log would make it look foreign.
    if (stampOf(connection) === 0 && connection.pragma('journal_mode', { simple: true }) !== 'wal')
      connection.pragma(`user_version = ${randomInt(1, STAMPS)}`);
  });
  start.immediate();
}

/** Needs a transaction. */
export function stamp(connection: Database): void {
  connection.exec(`PRAGMA user_version = ${(stampOf(connection) + 1) % STAMPS}`);
}

function head(descriptor: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  return buffer.subarray(0, readSync(descriptor, buffer, 0, bytes, 0));
}

const stampIn = (page: Buffer): number | undefined =>
  page.length === HEADER.bytes && page.toString('latin1').startsWith(HEADER.magic)
    ? page.readInt32BE(HEADER.stamp)
    : undefined;

/** Whether the log is sure to continue another state than the file's. One that another program began does not say. */
function isForeign(log: number, file: number): boolean {
  const begins = head(log, LOG.page + HEADER.bytes);
  const first = stampIn(begins.subarray(LOG.page));
  const current = stampIn(head(file, HEADER.bytes));
  if (first === undefined || current === undefined || begins.readUInt32BE(LOG.frame) !== 1) return false;
  if (begins.readBigUInt64BE(LOG.salt) !== begins.readBigUInt64BE(LOG.frameSalt)) return false;
  // The file is as it was before the log's first write, or has since taken in some of the log.
  const taken = (current - (first - 1) + STAMPS) % STAMPS;
  const mostWrites = fstatSync(log).size / begins.readUInt32BE(LOG.pageSize);
  return taken > mostWrites + 1 && head(log, begins.length).equals(begins);
}

function reading<A>(path: string, read: (descriptor: number) => A): A {
  const descriptor = openSync(path, 'r');
  try {
    return read(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

const sizeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;

function hasLeftovers(filename: string): boolean {
  const hasIndex = existsSync(`${filename}-shm`);
  const logBytes = sizeOf(`${filename}-wal`);
  if (logBytes === undefined) return hasIndex;
  if (!sizeOf(filename)) return true;
  try {
    return reading(`${filename}-wal`, (log) => reading(filename, (file) => isForeign(log, file)));
  } catch {
    // The last process to close has just removed its log, or SQLite is about to say why the files cannot be read.
    return false;
  }
}

/** Removes the log and index of a ledger that is no longer at this path. */
export async function removeLeftovers(filename: string): Promise<void> {
  if (!hasLeftovers(filename)) return;
  const { withLock } = await import('../../system/write-file.js');
  await withLock(filename, () => {
    if (hasLeftovers(filename)) for (const suffix of ['-shm', '-wal']) rmSync(filename + suffix, { force: true });
    return Promise.resolve();
  });
}

const isAt = (descriptor: number, path: string): boolean =>
  fstatSync(descriptor).ino === statSync(path, { throwIfNoEntry: false })?.ino;

/** The files under one open connection. */
export class OpenFiles {
  readonly #file: number;
  readonly #log: number;
  #stamp: number | undefined;

  constructor(private readonly filename: string) {
    this.#log = openSync(`${filename}-wal`, 'r+');
    this.#file = openSync(filename, 'r');
  }

  /** Whether either has been moved, replaced or written over. */
  haveChanged(): boolean {
    if (!isAt(this.#file, this.filename) || !isAt(this.#log, `${this.filename}-wal`)) return true;
    const [before = 0, now] = [this.#stamp, (this.#stamp = stampIn(head(this.#file, HEADER.bytes)))];
    return now === undefined || now < before || isForeign(this.#log, this.#file);
  }

  /** SQLite copies the log into the file as it closes, unless the file has moved. */
  async close(connection: Database, closeConnection: () => Promise<void>): Promise<void> {
    try {
      if (isForeign(this.#log, this.#file) || fstatSync(this.#file).size === 0) this.#discardLog();
      else if (!isAt(this.#file, this.filename) && this.#isLogLeftBehind()) connection.pragma('wal_checkpoint');
    } finally {
      await closeConnection();
      // Not sooner: closing any descriptor of a file drops all of this process's locks on it.
      for (const descriptor of [this.#file, this.#log]) closeSync(descriptor);
    }
  }

  #isLogLeftBehind(): boolean {
    return !isAt(this.#log, `${this.filename}-wal`) || hasLeftovers(this.filename);
  }

  /** Emptied too, since other processes hold it open and would copy it as they close. */
  #discardLog(): void {
    if (isAt(this.#log, `${this.filename}-wal`))
      for (const suffix of ['-shm', '-wal']) rmSync(this.filename + suffix, { force: true });
    ftruncateSync(this.#log);
  }
}
