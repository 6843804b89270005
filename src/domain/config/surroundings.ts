import { left, right } from 'fp-ts/lib/Either.js';
import type { LoadedConfig, ModelCatalog, Needs, Result, TrustGrants } from '../../ports/index.js';
import type { ClaudeCredential, Keyring } from './keyring.js';

/** The machine config, or nothing when there is none. A broken one is a failure, since it may hold a cap. */
export async function machineConfigBeside(
  { configFiles }: Needs<'configFiles'>,
  source: LoadedConfig,
): Promise<Result<LoadedConfig | undefined>> {
  const machine = source.scope === 'machine' ? right(source) : await configFiles.machine();
  if (machine._tag === 'Right') return machine;
  const { kind, message } = machine.left;
  if (kind === 'no-config') return right(undefined);
  return left({
    kind,
    message: `The machine config sets the caps and trusted hosts of every project, and it is broken.\n${message}`,
  });
}

/** Gathers what decides where a config's candidates lead. */
export async function surroundingsOf(
  ports: Needs<'catalog' | 'configFiles' | 'credentials'> & Pick<Keyring, 'logins'>,
  source: LoadedConfig,
  claudeCredential?: ClaudeCredential,
): Promise<Result<Surroundings>> {
  const { credentials } = ports;
  const machine = await machineConfigBeside(ports, source);
  if (machine._tag === 'Left') return machine;
  const keys = await credentials.keys();
  if (keys._tag === 'Left') return keys;
  const grants = await credentials.trust();
  if (grants._tag === 'Left') return grants;
  return right({
    source,
    machine: machine.right,
    keys: keys.right,
    grants: grants.right,
    logins: ports.logins,
    claudeCredential,
    catalog: await ports.catalog.models(),
    keyFromEnvironment: (variable) => credentials.keyFromEnvironment(variable),
  });
}

const NO_LOGINS: Keyring['logins'] = { find: () => right(undefined), opencodeKey: () => right(undefined) };

/** For dispatch, which only prices work: a harness brings its own login. */
export const surroundingsWithoutLogins = (
  { catalog, configFiles, credentials }: Needs<'catalog' | 'configFiles' | 'credentials'>,
  source: LoadedConfig,
): Promise<Result<Surroundings>> => surroundingsOf({ catalog, configFiles, credentials, logins: NO_LOGINS }, source);

/** All that decides where a config's candidates lead. */
export interface Surroundings extends Keyring {
  readonly source: LoadedConfig;
  readonly machine: LoadedConfig | undefined;
  readonly catalog: ModelCatalog | undefined;
  readonly alsoBinding?: readonly SpendPolicy[];
}

/** The configs that say what work costs and how much of it there may be. */
export interface SpendPolicy {
  readonly source: LoadedConfig;
  readonly machine: LoadedConfig | undefined;
  readonly grants: TrustGrants;
  /** The configs have been loosened since, and the user has not confirmed that. */
  readonly isUnconfirmed?: boolean;
}
