import { FakePorts } from '@sonata/domain/testing';
import { assignRequest } from '../../../src/domain/routing/assign-request.js';
import { routeRequest } from '../../../src/domain/routing/route-request.js';
import { RouterState } from '../../../src/domain/routing/state.js';

const TASK = { role: 'user', content: 'Fix the failing test.' };

/** A conversation of about `tokens` tokens that is past its first turn. */
export const conversationOf = (tokens, last = 'Go on.') => [
  { role: 'user', content: 'x'.repeat(tokens * 3.6) },
  { role: 'assistant', content: 'Reading.' },
  { role: 'user', content: last },
];

/** Each model has a gateway of its own name, unless it names another. `code-simple` ranks them in order. */
export function configOf(models, extra = {}) {
  const names = Object.keys(models);
  const gateways = names.map((name) => [name, { base_url: `https://${name}.example/v1`, ...models[name].gatewayKeys }]);
  const tables = names.map((name) => {
    const { gatewayKeys, ...model } = models[name];
    return [name, { ...(!model.harness && { gateway: name }), id: name, ...model }];
  });
  return {
    native: { gateways: Object.fromEntries(gateways) },
    models: Object.fromEntries(tables),
    tiers: { code: { simple: names, complex: names.toReversed() } },
    ...Object.fromEntries(Object.entries(extra).filter(([, value]) => value)),
  };
}

/** The routing use cases on fake ports. */
export function fakeRouter(models = { first: {}, second: {} }, extra = {}) {
  const router = { ...new FakePorts(), state: new RouterState() };
  router.configFiles.setMachine(configOf(models, extra));

  async function ask(fields = {}, { signal = new AbortController().signal, events = [], ...who } = {}) {
    const request = { model: 'sonata-code-simple', max_tokens: 1000, stream: true, messages: [TASK], ...fields };
    const assigned = await assignRequest(router, request.model, { token: 'valid', session: 's', ...who });
    if (assigned._tag === 'Left') return { kind: 'refused', refusal: assigned.left };
    if (!assigned.right) return { kind: 'claude' };
    const incoming = { request, bodyBytes: JSON.stringify(request).length, signal };
    const routed = await routeRequest(router, assigned.right, incoming, { emit: (event) => events.push(event) });
    return { ...routed, events, text: events.map((event) => event.text ?? '').join('') };
  }
  const called = () => router.gateways.calls.map(({ target }) => target.modelId);
  return { ...router, router, ask, called };
}
