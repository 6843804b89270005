import type { RoutedOff } from '../../../app/client/route-off.js';
import type { RoutedOn } from '../../../app/client/route-on.js';
import type { RouteStatus } from '../../../app/client/route-status.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';

const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n');
const flag = (isGlobal: boolean): string => (isGlobal ? ' --global' : '');

export const routeOnView = ({ file, url, changed, ignoredIn }: RoutedOn, isGlobal: boolean): string =>
  lines(
    `Routing is ${changed ? '' : 'already '}on in ${file}.`,
    ignoredIn && `That file holds the router's token, so it is now listed in ${ignoredIn}.`,
    changed && `The next session starts the router at ${url}. \`sonata route off${flag(isGlobal)}\` undoes this.`,
  );

export const routeOffView = ({ file, changed, stillRoutedBy }: RoutedOff): string =>
  lines(
    changed ? `Routing is off in ${file}.` : `Routing was not on in ${file}.`,
    changed && 'A session that is already open keeps using the router until you restart it.',
    ...stillRoutedBy.map(
      ({ level, source }) =>
        `${source} still routes this project. Run \`sonata route off${flag(level === 'user')}\`${level === 'user' ? '' : ' in its folder'}.`,
    ),
  );

export function routeStatusView(status: RouteStatus, { paint }: Terminal, isGlobal: boolean): string {
  const { on, source = '', url = '', window, faults: problems } = status;
  if (!on) return `Routing is off. Run \`sonata route on${flag(isGlobal)}\`, or start a session with \`sonata code\`.`;
  const rows = [['set in', source], ['router', url], ...(window ? [['window', `${window} tokens`]] : [])];
  return lines(
    problems.length > 0 ? 'Routing is on, but needs repair.' : 'Routing is on.',
    columns(rows, { indent: 2 }),
    ...problems.map((problem) => paint('yellow', problem)),
  );
}
