import { right } from 'fp-ts/lib/Either.js';
import type {
  AnnouncedCall,
  Result,
  Run,
  RunCoolDown,
  RunPace,
  RunInbox,
  RunOrder,
  Runs,
  RunStatus,
} from '../../src/ports/index.js';
import { fail } from '../../src/ports/problem.js';

interface Kept {
  run: Run;
  readonly task: string;
  log: string;
  read: number;
  readonly answers: Map<number, boolean>;
  isCancelled: boolean;
  shown?: number;
}

/** Runs in memory, with the ids `run1`, `run2` and so on. */
export class FakeRuns implements Runs {
  /** What the hook of any session has seen. */
  readonly announced: AnnouncedCall[] = [];
  /** While set, saving a status fails with this message. */
  fault: string | undefined;
  readonly #kept = new Map<string, Kept>();
  #ids = 0;
  #coolDowns: RunCoolDown[] = [];
  #paces: RunPace[] = [];

  paces(): Promise<RunPace[]> {
    return Promise.resolve(this.#paces);
  }

  changePaces(change: (all: RunPace[]) => RunPace[]): Promise<void> {
    this.#paces = change(this.#paces);
    return Promise.resolve();
  }

  coolDowns(): Promise<RunCoolDown[]> {
    return Promise.resolve(this.#coolDowns);
  }

  changeCoolDowns(change: (all: RunCoolDown[]) => RunCoolDown[]): Promise<void> {
    this.#coolDowns = change(this.#coolDowns);
    return Promise.resolve();
  }

  newId(): string {
    return `run${++this.#ids}`;
  }

  isInside(directory: string): boolean {
    return directory === '/';
  }

  create(run: Run, task: string): Promise<Result<void>> {
    this.#kept.set(run.order.id, { run, task, log: '', read: 0, answers: new Map(), isCancelled: false });
    return Promise.resolve(right(undefined));
  }

  find(id: string): Promise<Result<Run>> {
    const kept = this.#kept.get(id);
    return Promise.resolve(kept ? right(kept.run) : fail('not-found', `There is no run ${id}.`));
  }

  list(): Promise<Run[]> {
    return Promise.resolve([...this.#kept.values()].map(({ run }) => run).reverse());
  }

  async unended(): Promise<Run[]> {
    return (await this.list()).filter(({ status }) => !status.end);
  }

  taskOf(id: string): Promise<string> {
    return Promise.resolve(this.#of(id).task);
  }

  save(id: string, status: RunStatus): Promise<void> {
    if (this.fault !== undefined) return Promise.reject(new Error(this.fault));
    return this.#change(id, { run: { ...this.#of(id).run, status } });
  }

  appendLog(id: string, line: string): void {
    this.#of(id).log += `${line}\n`;
  }

  log(id: string): Promise<string> {
    return Promise.resolve(this.#of(id).log);
  }

  async unreadLog(id: string): Promise<string> {
    const { log, read } = this.#of(id);
    await this.#change(id, { read: log.length });
    return log.slice(read);
  }

  inbox(id: string): Promise<RunInbox> {
    const { answers, isCancelled, shown } = this.#of(id);
    return Promise.resolve({ answers: new Map(answers), isCancelled, shown });
  }

  answer(id: string, approval: number, isApproved: boolean): Promise<boolean> {
    const { answers } = this.#of(id);
    const isFirst = !answers.has(approval);
    if (isFirst) answers.set(approval, isApproved);
    return Promise.resolve(isFirst);
  }

  markShown(id: string, shown: number): Promise<void> {
    return this.#change(id, { shown });
  }

  requestCancel(id: string): Promise<void> {
    return this.#change(id, { isCancelled: true });
  }

  freshScratch(id: string): Promise<string> {
    return Promise.resolve(`/scratch/${id}`);
  }

  archive(): Promise<void> {
    return Promise.resolve();
  }

  remove({ id }: RunOrder): Promise<void> {
    return Promise.resolve(void this.#kept.delete(id));
  }

  exclusively<A>(_id: string, work: () => Promise<A>): Promise<A> {
    return work();
  }

  announcedIn(): Promise<AnnouncedCall[]> {
    return Promise.resolve(this.announced);
  }

  #of(id: string): Kept {
    const kept = this.#kept.get(id);
    if (!kept) throw new Error(`There is no run ${id}.`);
    return kept;
  }

  #change(id: string, change: Partial<Kept>): Promise<void> {
    return Promise.resolve(void Object.assign(this.#of(id), change));
  }
}
