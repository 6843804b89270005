import type { ListedModel, Listing, ListRequest, LocalServer, ModelLists } from '../../src/ports/index.js';

/** Gateways by base URL. Any other does not answer. */
export class FakeModelLists implements ModelLists {
  readonly requests: ListRequest[] = [];
  readonly #gateways = new Map<string, { models: readonly ListedModel[]; key?: string; server?: LocalServer }>();
  /** The ids that local servers were let load. */
  readonly loaded: string[] = [];

  /** With a `key`, the gateway refuses every other. */
  serve(baseUrl: string, models: readonly ListedModel[], key?: string): void {
    this.#gateways.set(baseUrl, { models, key });
  }

  /** A local server, which tells a model's window once it is loaded. */
  serveLocally(baseUrl: string, provider: string, windows: Record<string, number | undefined>): void {
    const windowOf: LocalServer['windowOf'] = (id, { mayLoad }) => {
      if (mayLoad) this.loaded.push(id);
      return Promise.resolve(this.loaded.includes(id) ? windows[id] : undefined);
    };
    this.#gateways.set(baseUrl, { models: Object.keys(windows).map((id) => ({ id })), server: { provider, windowOf } });
  }

  list(request: ListRequest): Promise<Listing> {
    this.requests.push(request);
    const gateway = this.#gateways.get(request.baseUrl);
    if (!gateway) return Promise.resolve({ outcome: 'unavailable', reason: 'it does not answer' });
    const { models, key, server } = gateway;
    const isRefused = key !== undefined && key !== request.key;
    return Promise.resolve(
      isRefused
        ? { outcome: 'refused', reason: 'HTTP 401' }
        : { outcome: 'listed', models, provesKey: key !== undefined, server },
    );
  }
}
