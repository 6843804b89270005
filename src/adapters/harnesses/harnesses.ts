import type { BuiltInHarness } from '../../domain/known/harnesses.js';
import type { Harness, Harnesses, Needs } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';

const LOADERS: Record<BuiltInHarness, (paths: Paths) => Promise<Harness>> = {
  claude: async (paths) => (await import('./claude/index.js')).createClaude(paths),
  codex: async (paths) => (await import('./codex/index.js')).createCodex(paths),
  opencode: async (paths) => (await import('./opencode/index.js')).createOpencode(paths),
  pi: async (paths) => (await import('./pi/index.js')).createPi(paths),
  reasonix: async (paths) => (await import('./reasonix/index.js')).createReasonix(paths),
};
const BUILT_IN = new Map(Object.entries(LOADERS));

export const createHarnesses = (paths: Paths, ports: Needs<'pty'>): Harnesses => ({
  async get(name, declared) {
    if (!declared) return BUILT_IN.get(name)?.(paths);
    if (declared.protocol === 'acp') return (await import('./declared-acp/index.js')).createDeclaredAcp(name, declared);
    return (await import('./terminal/index.js')).createTerminal(name, declared, ports);
  },
});
