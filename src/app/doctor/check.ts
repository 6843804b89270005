import { ROUTER_PORTS } from '../../domain/routing/context.js';
import type { LoadedConfig, Needs, Result, SettingsFile, SettingsLayer } from '../../ports/index.js';
import type { Finding } from './finding.js';

export const DOCTOR_PORTS = [
  ...ROUTER_PORTS,
  'agentFiles',
  'clientSettings',
  'harnesses',
  'modelLists',
  'probes',
  'routerProcess',
  'team',
] as const;

export type DoctorPorts = Needs<(typeof DOCTOR_PORTS)[number]>;

/** What is read once, for all checks. */
export interface Subject {
  readonly directory: string;
  readonly loaded: Result<LoadedConfig>;
  /** The config in use, if it loads or is refused only for its bare candidates. */
  readonly source: LoadedConfig | undefined;
  readonly client: ClientSetUp;
  /** Models may be called, and so loaded. */
  readonly isLive: boolean;
}

/** It depends on no other check, and says nothing when what it needs is broken and is another's to report. */
export type Check = (ports: DoctorPorts, subject: Subject) => Promise<readonly Finding[]>;

/** Both strongest first. */
export interface ClientSetUp {
  readonly layers: readonly SettingsLayer[];
  readonly files: readonly SettingsFile[];
}
