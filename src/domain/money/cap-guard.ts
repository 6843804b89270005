import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import type { SpendPolicy } from '../config/surroundings.js';
import { hasCap } from './caps.js';
import {
  heldIn,
  keptPolicy,
  recordEdits,
  projectIn,
  configsIn,
  type CapPorts,
  type FolderConfigs,
} from './config-edits.js';

export const agentWorker = (session = '', agent = ''): string => `agent ${session} ${agent}`;
export function agentOfWorker(id: string): { session: string; agent: string } | undefined {
  const [kind, session = '', ...agent] = id.split(' ');
  return kind === 'agent' ? { session, agent: agent.join(' ') } : undefined;
}
export const runWorker = (id: string): string => `run ${id}`;

/** Keeps any edit from loosening the caps of one agent or run while it works. */
export class CapGuard {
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

  /** What binds it beside the configs of its own folder, which are `configs`. */
  async alsoBinding(configs: FolderConfigs): Promise<Result<SpendPolicy[]>> {
    const ports = this.#ports;
    const here = { ...configs, folder: this.#folder };
    const elsewhere = this.#folders.filter((folder) => folder !== this.#folder);
    await this.#recordEditsIn(elsewhere);
    const state = recordEdits(ports, here, this.#id);
    if (state._tag === 'Left') return state;
    const inherited = elsewhere
      .flatMap((folder) => state.right.folders.get(folder)?.kept ?? [])
      .filter((path) => path !== projectIn(here))
      .map((path) => keptPolicy(ports, state.right, here, path))
      .filter(({ source }) => hasCap(source));
    return right([...heldIn(ports, state.right, here), ...inherited]);
  }

  /** Comes after `alsoBinding`, or an edit from before its work would be taken for its own. */
  renew({ canAct } = { canAct: true }): void {
    this.#ports.capRecords.setWorker({ id: this.#id, at: this.#ports.clock.now(), folders: this.#folders }, canAct);
  }

  /** Reads the configs once more, so that its last edit is not taken for the person's. A broken or blank config may hide one. */
  async end(): Promise<void> {
    const isSeen = await this.#recordEditsIn(this.#folders.length > 0 ? this.#folders : [undefined]);
    if (isSeen) this.#ports.capRecords.removeWorker(this.#id);
  }

  async #recordEditsIn(folders: readonly (string | undefined)[]): Promise<boolean> {
    let isSeen = true;
    for (const folder of folders) {
      const configs = await configsIn(this.#ports, folder);
      if (configs._tag === 'Right') recordEdits(this.#ports, configs.right, this.#id);
      if (configs._tag === 'Left' || configs.right.machine?.isOutdated) isSeen = false;
    }
    return isSeen;
  }
}
