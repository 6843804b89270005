import { knownProvidersAt, providerNamed, providerOf } from '../../domain/known/providers.js';
import type { HeaderValues, ListedModel, Listing, ListRequest, ModelLists, Needs } from '../../ports/index.js';
import { withAzureKey } from '../http/azure.js';
import { headersWith, secretsIn, urlWith } from '../http/extras.js';
import { safeLine } from '../http/safe-line.js';
import { isOffline } from '../system/offline.js';
import { parseJson } from '../system/outside-data.js';
import { listFormatOf, type Page } from './list-formats.js';
import { localServerOf, type Ask } from './local-servers.js';

const LIMITS = { timeoutMs: 10_000, maxBytes: 32 * 2 ** 20 };
const MOST_PAGES = 20;
const LOAD_TIMEOUT_MS = 180_000;

type Failure = Extract<Listing, { reason: string }>;
type Answer = Failure | { readonly outcome: 'answered'; readonly data: unknown };

function failureOf(status: number, body: string, url: string): Failure {
  const { host, pathname } = new URL(url);
  // Google and xAI answer a bad key with a 400.
  if (status === 401 || status === 403 || (status === 400 && /api[ _]key/i.test(body)))
    return { outcome: 'refused', reason: `${host} answered with HTTP ${status}` };
  const hint = status === 404 && !/\/v\d/.test(pathname) ? ' (most base URLs end in /v1)' : '';
  return { outcome: 'unavailable', reason: `${host}${pathname} answered with HTTP ${status}${hint}` };
}

function headersOf(request: ListRequest): HeaderValues {
  const { baseUrl, key, extras } = request;
  return headersWith(withAzureKey(listFormatOf(request).headers(key), baseUrl, key), extras);
}

export function createModelLists({ http }: Needs<'http'>): ModelLists {
  async function get(url: string, request: ListRequest): Promise<Answer> {
    const { key, extras } = request;
    const reply = await http.fetch({
      method: 'GET',
      url: urlWith(url, extras),
      headers: headersOf(request),
      ...LIMITS,
    });
    if (reply._tag === 'Left')
      return { outcome: 'unavailable', reason: safeLine(reply.left.message, key, ...secretsIn(extras)) };
    const body = new TextDecoder().decode(reply.right.body);
    if (reply.right.status !== 200) return failureOf(reply.right.status, body, url);
    return { outcome: 'answered', data: parseJson(body) };
  }

  async function allPages(request: ListRequest): Promise<Failure | Page> {
    const format = listFormatOf(request);
    const models = new Map<string, ListedModel>();
    const rows: NonNullable<Page['rows']>[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const url = format.url(request.baseUrl, cursor);
      const answer = await get(url, request);
      if (answer.outcome !== 'answered') return answer;
      const page = format.read(answer.data);
      if (!page) return { outcome: 'unavailable', reason: `${url} is not a list of models` };
      for (const model of page.models) models.set(model.id, model);
      rows.push(page.rows ?? []);
      if (!page.next || page.next === cursor) break;
      cursor = page.next;
    }
    return { models: [...models.values()], rows: rows.flat() };
  }

  const askerOf =
    (request: ListRequest): Ask =>
    async (path, { body, loads } = {}) => {
      const reply = await http.fetch({
        ...LIMITS,
        ...(loads && { timeoutMs: LOAD_TIMEOUT_MS }),
        method: body ? 'POST' : 'GET',
        url: urlWith(`${request.baseUrl.replace(/\/v1$/, '')}${path}`, request.extras),
        headers: { ...headersOf(request), ...(body && { 'content-type': 'application/json' }) },
        body: body && JSON.stringify(body),
      });
      const isAnswered = reply._tag === 'Right' && reply.right.status === 200;
      return isAnswered ? parseJson(new TextDecoder().decode(reply.right.body)) : undefined;
    };

  /** A list proves a key only where it is refused without one. */
  async function proof(request: ListRequest): Promise<Failure | boolean> {
    if (request.key === undefined) return false;
    const keyPath = providerNamed(providerOf(request))?.keyPath;
    if (keyPath) {
      const answer = await get(`${request.baseUrl}${keyPath}`, request);
      return answer.outcome === 'refused' ? answer : answer.outcome === 'answered';
    }
    const keyless = await get(listFormatOf(request).url(request.baseUrl), { ...request, key: undefined });
    return keyless.outcome === 'refused';
  }

  return {
    async list(request) {
      if (request.isPreset && isOffline()) return { outcome: 'unavailable', reason: 'SONATA_OFFLINE is set' };
      const all = await allPages(request);
      if ('outcome' in all) return all;
      const provesKey = await proof(request);
      if (typeof provesKey !== 'boolean') return provesKey;
      const isVendor = knownProvidersAt(request.baseUrl).length > 0;
      const server = isVendor ? undefined : await localServerOf(request.provider, all.rows ?? [], askerOf(request));
      return { outcome: 'listed', models: all.models, provesKey, server };
    },
  };
}
