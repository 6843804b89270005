import { spawn } from 'node:child_process';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { routerUrl } from '../../app/client/client-env.js';
import { startRouter } from '../../app/router/control-router.js';
import type { Needs, Result } from '../../ports/index.js';
import { PAGE_PATH } from '../router-process/control.js';
import { ticketOf, viewKeyOf } from './view-keys.js';

/** An opener that has not failed by now is taken to be the browser itself. */
const FAILS_WITHIN_MS = 1500;

export interface OpenedPage {
  readonly url: string;
  readonly isOpened: boolean;
}

function openInBrowser(url: string): Promise<boolean> {
  const { BROWSER = '' } = process.env;
  const opener = BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, FAILS_WITHIN_MS, true);
    const finish = (outcome: unknown): void => {
      clearTimeout(timer);
      resolve(outcome === 0);
    };
    spawn(opener, [url], { detached: true, stdio: 'ignore' }).once('error', finish).once('exit', finish).unref();
  });
}

export async function openPage(
  ports: Needs<'clock' | 'configFiles' | 'credentials' | 'routerProcess'>,
  { directory, inBrowser }: { readonly directory: string; readonly inBrowser: boolean },
): Promise<Result<OpenedPage>> {
  const token = await ports.credentials.routerToken();
  if (isLeft(token)) return token;
  const router = await startRouter(ports);
  if (isLeft(router)) return router;
  const query = new URLSearchParams({ project: await ports.configFiles.projectRoot(directory) }).toString();
  // A browser sends a fragment to no server.
  const linkWith = (key: string): string => `${routerUrl(router.right.port)}${PAGE_PATH}/?${query}#key=${key}`;
  const isOpened = inBrowser && (await openInBrowser(linkWith(ticketOf(token.right, ports.clock.now()))));
  return right({ url: linkWith(viewKeyOf(token.right)), isOpened });
}
