import { isLeft, map } from 'fp-ts/lib/Either.js';
import type { Launch, Needs, Result } from '../../ports/index.js';
import { startRouter } from '../router/control-router.js';
import { variableEntries } from './client-env.js';
import { sessionVariables, type RoutingPorts } from './client-variables.js';

const FLAG = '--settings';

/** Claude Code heeds only the last `--settings`, so the user's is taken out here and merged with sonata's. */
function takeSettings(typed: readonly string[]): Pick<Launch, 'args' | 'settings'> {
  const [args, rest] = [[] as string[], [...typed]];
  let settings: string | undefined;
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === '--') args.push(arg, ...rest.splice(0));
    else if (arg === FLAG && rest.length > 0) settings = rest.shift();
    else if (arg.startsWith(`${FLAG}=`)) settings = arg.slice(FLAG.length + 1);
    else args.push(arg);
  }
  return { args, settings };
}

/** Runs one routed session of Claude Code, and leaves its settings files alone. */
export async function runClaude(
  ports: RoutingPorts & Needs<'claude' | 'routerProcess'>,
  directory: string,
  typed: readonly string[],
): Promise<Result<{ exitCode: number }>> {
  const { args, settings } = takeSettings(typed);
  const variables = await sessionVariables(ports, directory, settings);
  if (isLeft(variables)) return variables;
  const { port } = await ports.configFiles.routerSettings();
  const hooks = await ports.clientSettings.hooks(port);
  if (isLeft(hooks)) return hooks;
  const started = await startRouter(ports, port);
  if (isLeft(started)) return started;
  const entries = [...variableEntries(variables.right), ...hooks.right];
  return map((exitCode: number) => ({ exitCode }))(await ports.claude.run({ args, settings, entries }));
}
