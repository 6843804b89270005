import type { Scope } from '../../../ports/index.js';
import { command, type Command } from '../command.js';

const views = () => import('../views/route.js');

const options = {
  global: { type: 'boolean', default: false, describe: 'Use your settings for all projects, not those for this one' },
} as const;

const scopeOf = ({ global }: { global: boolean }): Scope => (global ? 'machine' : 'project');

const on = command({
  name: 'route on',
  summary: "Send Claude Code's requests through the router",
  details:
    "It adds variables and hooks to this project's .claude/settings.local.json, or with --global to " +
    '~/.claude/settings.json. It starts nothing: the hooks start the router with a session. ' +
    'Claude Code has no Remote Control in a routed session.',
  options,
  examples: [
    ['sonata route on', 'Route this project'],
    ['sonata route on --global', 'Route every project'],
  ],
  run: async (args, { cwd, ports, terminal }) =>
    (await import('../../../app/client/route-on.js')).routeOn(
      await ports('catalog', 'clientSettings', 'clock', 'configFiles', 'credentials'),
      cwd,
      scopeOf(args),
      terminal.warn,
    ),
  view: async (routed, _terminal, { global }) => (await views()).routeOnView(routed, global),
});

const off = command({
  name: 'route off',
  summary: 'Take out what `route on` added, and put back what it replaced',
  options,
  examples: [['sonata route off --global', 'Undo `sonata route on --global`']],
  run: async (args, { cwd, ports }) =>
    (await import('../../../app/client/route-off.js')).routeOff(
      await ports('clientSettings', 'configFiles'),
      cwd,
      scopeOf(args),
    ),
  view: async (routed) => (await views()).routeOffView(routed),
});

const status = command({
  name: 'route status',
  summary: 'Say whether a session started here would use the router',
  isGroupDefault: true,
  options,
  examples: [['sonata route', 'Check this project']],
  run: async (args, { cwd, ports }) =>
    (await import('../../../app/client/route-status.js')).routeStatus(
      await ports('clientSettings', 'configFiles', 'credentials'),
      cwd,
      scopeOf(args),
    ),
  view: async (found, terminal, { global }) => (await views()).routeStatusView(found, terminal, global),
});

const refresh = command({
  name: 'refresh-routing',
  summary: 'Bring the settings up to date where routing is on',
  hidden: true,
  examples: [],
  run: async (_, { cwd, ports }) =>
    (await import('../../../app/client/route-on.js')).refreshRouting(
      await ports('catalog', 'clientSettings', 'clock', 'configFiles', 'credentials'),
      cwd,
    ),
  view: () => '',
});

export const routeCommands: readonly Command[] = [on, off, status, refresh];
