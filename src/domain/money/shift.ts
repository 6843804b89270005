import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import type { Rulebook } from '../config/surroundings.js';
import { hasCap } from './caps.js';
import { heldIn, keptRulebook, look, projectIn, viewOf, type CapPorts, type View } from './look.js';

export const agentWorker = (session = '', agent = ''): string => `agent ${session} ${agent}`;
export const runWorker = (id: string): string => `run ${id}`;

/** The time that one agent or run is at work, during which no edit loosens its caps. */
export class Shift {
  readonly #ports: CapPorts;
  readonly #id: string;
  readonly #folder: string | undefined;
  /** Its own and those of the workers above it, so that none leaves its caps by starting work elsewhere. */
  readonly #folders: readonly string[];

  constructor(ports: CapPorts, id: string, folder: string | undefined, above: readonly string[] = []) {
    const inherited = [id, ...above].flatMap((worker) => ports.capRecords.worker(worker)?.folders ?? []);
    this.#ports = ports;
    this.#id = id;
    this.#folder = folder;
    this.#folders = [...new Set([...inherited, ...(folder === undefined ? [] : [folder])])];
  }

  /** What binds it beside the configs of its own folder, which are `view`. */
  async alsoBinding(view: View): Promise<Result<Rulebook[]>> {
    const ports = this.#ports;
    const here = { ...view, folder: this.#folder };
    const elsewhere = this.#folders.filter((folder) => folder !== this.#folder);
    await this.#lookAt(elsewhere);
    const state = look(ports, here, this.#id);
    if (state._tag === 'Left') return state;
    const inherited = elsewhere
      .flatMap((folder) => state.right.folders.get(folder)?.kept ?? [])
      .filter((path) => path !== projectIn(here))
      .map((path) => keptRulebook(ports, state.right, here, path))
      .filter(({ source }) => hasCap(source));
    return right([...heldIn(ports, state.right, here), ...inherited]);
  }

  /** Comes after `alsoBinding`, or an edit from before the shift would be taken for its own. */
  renew({ canAct } = { canAct: true }): void {
    this.#ports.capRecords.setWorker({ id: this.#id, at: this.#ports.clock.now(), folders: this.#folders }, canAct);
  }

  /** Looks once more, so that its last edit is not taken for the person's. A broken or blank config may hide one. */
  async end(): Promise<void> {
    const isSeen = await this.#lookAt(this.#folders.length > 0 ? this.#folders : [undefined]);
    if (isSeen) this.#ports.capRecords.removeWorker(this.#id);
  }

  async #lookAt(folders: readonly (string | undefined)[]): Promise<boolean> {
    let isSeen = true;
    for (const folder of folders) {
      const view = await viewOf(this.#ports, folder);
      if (view._tag === 'Right') look(this.#ports, view.right, this.#id);
      if (view._tag === 'Left' || view.right.machine?.isOutdated) isSeen = false;
    }
    return isSeen;
  }
}
