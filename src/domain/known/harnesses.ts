export interface HarnessRow {
  readonly npmPackage: string;
  /** The release that `test/e2e/harnesses/contract.ts` runs. To try another, change it here and in `fixtures`. */
  readonly testedVersion: string;
  /** How it names a model that also has a gateway. By `key` it comes back through the router. */
  readonly modelName: 'gateway/id' | 'id' | 'key';
  /** The catalog provider whose list prices apply, where its ids name none. */
  readonly vendor?: string;
  /** Its folder in a project, which decides what it runs. */
  readonly folder: string;
  /** A read-only run keeps its shell, in a sandbox. */
  readonly hasReadOnlyShell?: boolean;
  /** It is the client that sonata serves, so it has no models to offer and `doctor` checks it anyway. */
  readonly isClient?: boolean;
}

export const HARNESSES = {
  opencode: { npmPackage: 'opencode-ai', testedVersion: '1.19.5', modelName: 'gateway/id', folder: '.opencode' },
  codex: {
    npmPackage: '@openai/codex',
    testedVersion: '0.177.4',
    modelName: 'id',
    folder: '.codex',
    vendor: 'openai',
    hasReadOnlyShell: true,
  },
  pi: {
    npmPackage: '@earendil-works/pi-coding-agent',
    testedVersion: '1.11.0',
    modelName: 'gateway/id',
    folder: '.pi',
  },
  reasonix: { npmPackage: 'reasonix', testedVersion: '1.38.11', modelName: 'gateway/id', folder: '.reasonix' },
  claude: {
    npmPackage: '@anthropic-ai/claude-code',
    testedVersion: '2.1.358',
    modelName: 'key',
    folder: '.claude',
    isClient: true,
  },
} satisfies Record<string, HarnessRow>;

export type BuiltInHarness = keyof typeof HARNESSES;
export const KNOWN_HARNESSES: ReadonlyMap<string, HarnessRow> = new Map(Object.entries(HARNESSES));
export const BUILT_IN_HARNESSES: readonly string[] = Object.keys(HARNESSES);

/** The id that a harness is given for a gateway's model, when `harness_id` is left out. */
export const defaultHarnessId = (harness: string, key: string, gateway: string, id: string): string =>
  ({ key, id, 'gateway/id': `${gateway}/${id}` })[KNOWN_HARNESSES.get(harness)?.modelName ?? 'id'];
