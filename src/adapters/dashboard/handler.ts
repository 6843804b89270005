import { readFile } from 'node:fs/promises';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import type { Needs } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { PAGE_PATH } from '../router-process/control.js';
import { thisInstallation } from '../system/installation.js';
import { sharingAnswers } from './answers.js';
import { KEY_HEADER } from './api.js';
import { questionOf } from './question.js';
import { createReader } from './reader.js';
import { isViewKey, Tickets, viewKeyOf } from './view-keys.js';

export type Dashboard = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** They are the same for everyone and hold no data, so they need no key. */
const ASSETS = new Map([
  ['/', { file: 'index.html', type: 'text/html' }],
  ['/main.js', { file: 'main.js', type: 'text/javascript' }],
  ['/style.css', { file: 'style.css', type: 'text/css' }],
  ['/icon.svg', { file: 'icon.svg', type: 'image/svg+xml' }],
]);

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

interface Reply {
  readonly status: number;
  readonly body: string | Buffer;
  /** JSON by default. */
  readonly type?: string;
  readonly headers?: OutgoingHttpHeaders;
}

const refusal = (status: number, message: string): Reply => ({
  status,
  body: JSON.stringify(fail('unavailable', message)),
});
const NO_SUCH_PAGE = refusal(404, 'The router has no such page.');

/** Answers whatever starts with `PAGE_PATH`. The router has already refused a foreign host or origin. */
export function createDashboard(
  { clock, credentials }: Needs<'clock' | 'credentials'>,
  { bin } = thisInstallation(),
): Dashboard {
  const ask = sharingAnswers(createReader(bin), clock);
  const tickets = new Tickets();

  async function report(name: string, query: URLSearchParams, given: string): Promise<Reply> {
    const token = await credentials.routerToken();
    if (token._tag === 'Left') return refusal(503, 'The router cannot read its token. Run `sonata doctor`.');
    const isAllowed =
      isViewKey(given, token.right) || (name === 'key' && tickets.redeem(given, token.right, clock.now()));
    if (!isAllowed) return refusal(403, 'This needs the link that `sonata ui` gives.');
    if (name === 'key') return { status: 200, body: JSON.stringify(right(viewKeyOf(token.right))) };
    const question = questionOf(name, query);
    return question
      ? { status: 200, body: await ask(question) }
      : refusal(400, 'There is no such report. Run `sonata ui` for a new link.');
  }

  async function replyTo({ method, url = '', headers }: IncomingMessage): Promise<Reply> {
    if (method !== 'GET' && method !== 'HEAD')
      return { ...refusal(405, 'The page is read-only.'), headers: { allow: 'GET, HEAD' } };
    const { pathname, search, searchParams } = new URL(url, 'http://127.0.0.1');
    if (!pathname.startsWith(PAGE_PATH)) return NO_SUCH_PAGE;
    const path = pathname.slice(PAGE_PATH.length);
    if (path === '') return { status: 308, body: '', headers: { location: `${PAGE_PATH}/${search}` } };
    const asset = ASSETS.get(path);
    if (asset) return { status: 200, type: asset.type, body: await readFile(join(dirname(bin), 'page', asset.file)) };
    const [, name] = /^\/api\/(\w+)$/.exec(path) ?? [];
    return name ? report(name, searchParams, String(headers[KEY_HEADER] ?? '')) : NO_SUCH_PAGE;
  }

  return async (request, response) => {
    const {
      status,
      body,
      type = 'application/json',
      headers,
    } = await replyTo(request).catch((error: unknown) =>
      refusal(503, `This cannot be shown: ${messageOf(error)}. Run \`sonata restart\`.`),
    );
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8`, ...headers }).end(body);
  };
}
