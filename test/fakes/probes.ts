import { right } from 'fp-ts/lib/Either.js';
import { HARNESSES } from '../../src/domain/known/harnesses.js';
import { DEFAULT_ROUTER_SETTINGS } from '../../src/domain/config/defaults.js';
import type { HookTrial, Probes, Result, SettingsFile, StateFile, StateFileName } from '../../src/ports/index.js';

/** A machine on which all is well, until a field says otherwise. */
export class FakeProbes implements Probes {
  sonataVersion = '1.0.0';
  claude: Result<string> = right(HARNESSES.claude.testedVersion);
  stateFiles: Partial<Record<StateFileName, Partial<StateFile>>> = {};
  settings: SettingsFile[] = [];
  hook: Result<HookTrial> = right({ port: DEFAULT_ROUTER_SETTINGS.port, didRefuse: true });
  counted: Result<void> = right(undefined);

  claudeVersion(): Promise<Result<string>> {
    return Promise.resolve(this.claude);
  }

  stateFile(name: StateFileName): Promise<StateFile> {
    return Promise.resolve({ path: `/state/${name}`, exists: true, isShared: false, ...this.stateFiles[name] });
  }

  settingsFiles(): Promise<readonly SettingsFile[]> {
    return Promise.resolve(this.settings);
  }

  /** As `FakeAgentFiles` names them. */
  agentFolders(): readonly string[] {
    return ['project', 'machine'];
  }

  tryHook(): Promise<Result<HookTrial>> {
    return Promise.resolve(this.hook);
  }

  countTokens(): Promise<Result<void>> {
    return Promise.resolve(this.counted);
  }
}
