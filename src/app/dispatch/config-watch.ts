import { sleep } from '../../ports/clock.js';
import type { Approval, ConfigCopy, HarnessEvent, Needs } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { changedLines } from './changes.js';
import type { Journal } from './journal.js';
import { workFolderOf } from './work-folder.js';

const LOOK_MS = 250;
/** A quick tool's work can be seen before the event that announces it. */
const EVENT_LAG_MS = 100;
const READING_STEP = /^(read|grep|glob|find|ls)/i;

/** The tool calls between two of the model's replies. */
interface ToolTurn {
  /** Not counting those that wait for an approval, or were declined. */
  running: number;
  /** One of them names a config, and the harness did not ask about it. */
  namesConfig: boolean;
  /** The user has allowed one of them to change a config. */
  isApproved: boolean;
}

const newTurn = (): ToolTurn => ({ running: 0, namesConfig: false, isApproved: false });

/**
 * Catches the changes to a sonata config that a harness did not ask about. One made while no tool runs is a person's.
 * One by a call that names the file is put back at once. Any other may be either's, so it stands until the user answers.
 * A command that the model leaves running in the background can pass for a person.
 */
export class ConfigWatch {
  readonly #accepted = new Map<string, ConfigCopy>();
  readonly #seen = new Map<string, ConfigCopy>();
  readonly #questions: Promise<void>[] = [];
  #folders: readonly string[] = [];
  #isSearchable = false;
  #hasUsedTools = false;
  #turn = newTurn();
  #looks = Promise.resolve();
  #stopLooking?: () => void;

  constructor(
    private readonly ports: Needs<'clock' | 'workTrees'>,
    private readonly journal: Journal,
    private readonly stopped: AbortSignal,
    /** The harness may not say when its tools run. */
    private readonly isOpaque: boolean,
  ) {}

  async start(): Promise<void> {
    if (this.journal.order.access === 'read-only') return;
    const found = await this.ports.workTrees.configFolders(this.#tree);
    this.#isSearchable = found !== undefined;
    this.#folders = [this.journal.order.directory, this.#tree, ...(found ?? [])];
    for (const copy of await this.ports.workTrees.configs(this.#folders)) this.#accept(copy);
    this.#keepLooking();
  }

  note(event: HarnessEvent): void {
    if (event.type === 'step') {
      this.#hasUsedTools = true;
      this.#turn.running++;
      this.#turn.namesConfig ||= /sonata\.toml/i.test(event.text) && !READING_STEP.test(event.text);
    } else if (event.type === 'message' || (event.type === 'calling' && event.calls > 0)) {
      if (this.#turn.running <= 0) return;
      this.#look();
      if (this.#turn.namesConfig || this.#turn.isApproved) this.#search(this.#turn);
      this.#turn = newTurn();
    }
  }

  /** Follows an approval of the harness's own. */
  async follow({ changesConfig = false }: Approval, answer: Promise<boolean>): Promise<boolean> {
    this.#turn.running = Math.max(0, this.#turn.running - 1);
    if (changesConfig) this.#turn.namesConfig = false;
    if (!(await answer)) return false;
    this.#turn.running++;
    this.#turn.isApproved ||= changesConfig;
    return true;
  }

  /** Resolves when each change has been answered for, or the run has been stopped. */
  async finish(): Promise<void> {
    this.#look();
    this.#search({ ...this.#turn, running: Number(this.#hasUsedTools) });
    this.#stopLooking?.();
    this.#stopLooking = undefined;
    await this.#looks;
    await Promise.all(this.#questions);
  }

  get #tree(): string {
    return workFolderOf(this.journal.order);
  }

  #accept(copy: ConfigCopy): void {
    this.#accepted.set(copy.path, copy);
    this.#seen.set(copy.path, copy);
  }

  #keepLooking(): void {
    this.#stopLooking = this.ports.clock.after(LOOK_MS, () => {
      this.#look();
      this.#keepLooking();
    });
  }

  #look(): void {
    const turn = this.#turn;
    if (this.#stopLooking) this.#inOrder(() => this.#compare(turn, this.#folders));
  }

  /** Looks for new configs in the whole tree, which takes too long to do often. */
  #search(turn: ToolTurn): void {
    if (!this.#isSearchable) return;
    this.#inOrder(async () => {
      const found = (await this.ports.workTrees.configFolders(this.#tree)) ?? [];
      const added = found.filter((folder) => !this.#folders.includes(folder));
      this.#folders = [...this.#folders, ...added];
      await this.#compare(turn, added, (path) => !this.#seen.has(path));
    });
  }

  /** One at a time, so that a look never takes sonata's own write for a change. */
  #inOrder(work: () => Promise<void>): void {
    this.#looks = this.#looks
      .then(work)
      .catch((error: unknown) =>
        this.journal.note(`check your sonata config, which may have changed: ${messageOf(error)}`),
      );
  }

  async #compare(turn: ToolTurn, folders: readonly string[], isWanted = (_path: string) => true): Promise<void> {
    const copies = await this.ports.workTrees.configs(folders);
    const changed = copies.filter(({ path, state }) => isWanted(path) && state !== (this.#seen.get(path)?.state ?? ''));
    if (changed.length > 0 && turn.running === 0) await sleep(this.ports.clock, EVENT_LAG_MS);
    const isPersons = turn.running === 0 && !this.isOpaque;
    for (const copy of changed) {
      const before = this.#accepted.get(copy.path) ?? { path: copy.path, text: '', state: '' };
      if (isPersons || turn.isApproved || copy.state === before.state) this.#accept(copy);
      else {
        this.#seen.set(copy.path, copy);
        const isPutBack = turn.namesConfig && (await this.#replace(copy, before));
        this.#questions.push(this.#ask(before, copy, isPutBack));
      }
    }
  }

  /** What is replaced is kept first. */
  async #replace(present: ConfigCopy, wanted: ConfigCopy): Promise<boolean> {
    await this.ports.workTrees.keepConfig(this.journal.order.id, present);
    const isReplaced = await this.ports.workTrees.replaceConfig(present, wanted);
    if (isReplaced) this.#accept(wanted);
    return isReplaced;
  }

  async #ask(before: ConfigCopy, after: ConfigCopy, isPutBack: boolean): Promise<void> {
    const choice = isPutBack
      ? 'The model changed it unasked, so it was put back. Yes makes the change.'
      : 'It changed while a tool of the run was at work. Yes keeps the change, and no puts the file back.';
    const text = [after.path, ...changedLines(before.text, after.text), `(${choice})`].join('\n');
    const isApproved = !this.stopped.aborted && (await this.journal.ask({ kind: 'edit', text }));
    // A trial's no is nobody's word, and must not undo an edit that may be the user's.
    const isAnswered = !this.stopped.aborted && !this.journal.order.trial;
    this.#inOrder(async () => {
      if (isApproved && !isPutBack) return void this.#accepted.set(after.path, after);
      if (isApproved && (await this.#replace(before, after))) return;
      const accepted = this.#accepted.get(after.path) ?? before;
      await this.#report(accepted, after, isPutBack || (isAnswered && (await this.#replace(after, accepted))));
    });
    await this.#looks;
  }

  async #report(before: ConfigCopy, after: ConfigCopy, isPutBack: boolean): Promise<void> {
    const kept = await this.ports.workTrees.keepConfig(this.journal.order.id, isPutBack ? after : before);
    this.journal.note(
      isPutBack
        ? `config put back: a change to ${after.path} did not take effect, and is kept in ${kept}`
        : `config changed: check ${after.path}, which you or the model changed. Its earlier text is kept in ${kept}`,
    );
  }
}
