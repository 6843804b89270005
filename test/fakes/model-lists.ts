import type { ListedModel, Listing, ListRequest, ModelLists } from '../../src/ports/index.js';

/** Gateways by base URL. Any other does not answer. */
export class FakeModelLists implements ModelLists {
  readonly requests: ListRequest[] = [];
  readonly #gateways = new Map<string, { models: readonly ListedModel[]; key: string | undefined }>();

  /** With a `key`, the gateway refuses every other. */
  serve(baseUrl: string, models: readonly ListedModel[], key?: string): void {
    this.#gateways.set(baseUrl, { models, key });
  }

  list(request: ListRequest): Promise<Listing> {
    this.requests.push(request);
    const gateway = this.#gateways.get(request.baseUrl);
    if (!gateway) return Promise.resolve({ outcome: 'unavailable', reason: 'it does not answer' });
    const { models, key } = gateway;
    const isRefused = key !== undefined && key !== request.key;
    return Promise.resolve(
      isRefused
        ? { outcome: 'refused', reason: 'HTTP 401' }
        : { outcome: 'listed', models, provesKey: key !== undefined },
    );
  }
}
