import { left, right } from 'fp-ts/lib/Either.js';
import type { ConfigFiles, LoadedConfig, Result, RouterSettings, Scope } from '../../ports/index.js';
import { decodeConfig } from '../config/decode.js';
import { DEFAULT_ROUTER_SETTINGS } from '../config/defaults.js';
import { formatKeyPath } from '../config/problem.js';

function load(path: string, scope: Scope, data: unknown): Result<LoadedConfig> {
  const config = decodeConfig(data, scope);
  if (config._tag === 'Right') return right({ path, scope, config: config.right });
  return left({
    kind: 'bad-config',
    message: config.left.map((problem) => `${path}: ${formatKeyPath(problem.path)}: ${problem.message}`).join('\n'),
  });
}

/** Configs in memory, each given as the data that its TOML parses to. */
export class FakeConfigFiles implements ConfigFiles {
  readonly machinePath = '/machine/sonata.toml';
  #machine: Result<LoadedConfig> = left({ kind: 'no-config', message: 'There is no sonata.toml.' });
  readonly #projects = new Map<string, Result<LoadedConfig>>();

  setMachine(data: unknown): void {
    this.#machine = load(this.machinePath, 'machine', data);
  }

  setProject(directory: string, data: unknown): void {
    this.#projects.set(directory, load(`${directory}/sonata.toml`, 'project', data));
  }

  forDirectory(directory: string): Promise<Result<LoadedConfig>> {
    return Promise.resolve(this.#projects.get(directory) ?? this.#machine);
  }

  findLines(): Promise<() => undefined> {
    return Promise.resolve(() => undefined);
  }

  machine(): Promise<Result<LoadedConfig>> {
    return Promise.resolve(this.#machine);
  }

  routerSettings(): Promise<RouterSettings> {
    return Promise.resolve(
      this.#machine._tag === 'Right' ? this.#machine.right.config.router : DEFAULT_ROUTER_SETTINGS,
    );
  }

  mainRoot(directory: string): Promise<string> {
    return Promise.resolve(directory);
  }

  projectRoot(directory: string): Promise<string> {
    return Promise.resolve(directory);
  }
}
