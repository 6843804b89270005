import { map } from 'fp-ts/lib/Either.js';
import { routerUrl } from '../../../app/client/client-env.js';
import type { Started } from '../../../app/router/control-router.js';
import { count } from '../../../app/wording/words.js';
import { command, type Command } from '../command.js';

const where = ({ port, pid, log }: Started): string => `on ${routerUrl(port)} (pid ${pid}). Log: ${log}`;

const serve = command({
  name: 'serve',
  summary: 'Run the router',
  details: 'One router serves every project on the machine. After `sonata route on`, Claude Code starts it by itself.',
  options: {
    daemon: { type: 'boolean', describe: 'Start it in the background, unless it is running' },
    replace: { type: 'boolean', default: false, hidden: true, describe: 'Take over from a running router' },
  },
  examples: [
    ['sonata serve', 'Run it in this terminal'],
    ['sonata serve --daemon', 'Run it in the background'],
  ],
  async run({ daemon, replace }, { entries, ports }) {
    if (daemon)
      return (await import('../../../app/router/control-router.js')).startRouter(await ports('routerProcess'));
    return map((): Started | undefined => undefined)(await entries.serve(replace));
  },
  view: (router) => (router ? `The router is ${router.wasRunning ? 'already ' : ''}running ${where(router)}` : ''),
});

const stop = command({
  name: 'stop',
  summary: 'Stop the router, letting requests in flight finish',
  examples: [['sonata stop', 'Stop it. The next prompt of a routed session starts it again']],
  run: async (_, { ports }) =>
    (await import('../../../app/router/control-router.js')).stopRouter(await ports('routerProcess')),
  view({ wasRunning, pid = 0, inFlight }) {
    if (!wasRunning) return 'The router is not running.';
    return `Stopped the router (pid ${pid}).${inFlight > 0 ? ` It is finishing ${count(inFlight, 'request')}.` : ''}`;
  },
});

const restart = command({
  name: 'restart',
  summary: 'Restart the router, letting requests in flight finish',
  details: 'Edits to the config need no restart. A new port, proxy or key variable does.',
  examples: [['sonata restart', "Pick up this shell's environment"]],
  run: async (_, { ports }) =>
    (await import('../../../app/router/control-router.js')).restartRouter(await ports('routerProcess')),
  view: (router) => `${router.wasRunning ? 'Restarted' : 'Started'} the router ${where(router)}`,
});

export const routerCommands: readonly Command[] = [serve, stop, restart];
