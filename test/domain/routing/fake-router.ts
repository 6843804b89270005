import { createRouter } from '@sonata/domain';
import { FakePorts } from '@sonata/domain/testing';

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

/** A router on fake ports. */
export function fakeRouter(models = { first: {}, second: {} }, extra = {}) {
  const ports = new FakePorts();
  ports.configFiles.setMachine(configOf(models, extra));
  let router = createRouter(ports);

  /** `events` is filled while the reply is still coming. */
  async function ask(fields = {}, { events, ...options } = {}) {
    const request = { model: 'sonata-code-simple', max_tokens: 1000, stream: true, messages: [TASK], ...fields };
    if (!events) return router.route(request, { session: 's', ...options });
    const { signal = new AbortController().signal, ...who } = options;
    const assigned = await router.assign(request.model, { token: 'valid', session: 's', ...who });
    const incoming = { request, bodyBytes: JSON.stringify(request).length, signal };
    const routed = await router.answer(assigned.right, incoming, { emit: (event) => events.push(event) });
    return { ...routed, text: events.map((event) => event.text ?? '').join('') };
  }
  return {
    ...ports,
    ports,
    ask,
    called: () => ports.gateways.calls.map(({ target }) => target.modelId),
    activity: () => router.activity(),
    observeClaudeTurn: (...turn) => router.observeClaudeTurn(...turn),
    restart: () => void (router = createRouter(ports)),
  };
}
