// The router's use cases with real logins and dialects, in a scratch home, and msw in the providers' place.
import { afterAll, beforeAll } from '@jest/globals';
import { http } from 'msw';
import { setupServer } from 'msw/node';
import '../../../src/adapters/dialects/anthropic/index.js';
import '../../../src/adapters/dialects/chat/index.js';
import { createGateways } from '../../../src/adapters/dialects/gateways.js';
import '../../../src/adapters/dialects/responses/index.js';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';
import { createLogins } from '../../../src/adapters/logins/logins.js';
import { fakeRouter } from '../../domain/routing/fake-router.js';
import { sandbox } from '../../support/use-sandbox.js';
import { chat } from '../dialects/frames.js';
import { ChatGpt, Copilot, stream } from './providers.js';

// Unlike Node, jest cannot link modules that share an import when they are loaded dynamically at the same time.

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterAll(() => server.close());

export const CODEX = '.codex/auth.json';
export const OPENCODE = '.local/share/opencode/auth.json';

/** `code-simple` ranks the models with these ids on the gateway `plan`, and then a metered one. */
export function subscriber(gateway, ids = ['gpt-a'], env = () => ({})) {
  const box = sandbox();
  const models = { ...Object.fromEntries(ids.map((id, at) => [`m${at}`, { gateway: 'plan', id }])), spare: {} };
  const native = { gateways: { plan: gateway, spare: { base_url: 'https://spare.example/v1' } } };
  const { ports, ask, clock, restart, activity } = fakeRouter(models, { native });
  const [chatGpt, copilot] = [new ChatGpt(() => clock.now()), new Copilot(() => clock.now())];
  const spare = http.post('https://spare.example/v1/chat/completions', () =>
    stream([chat.text('Spare.'), ...chat.end()]),
  );
  server.resetHandlers(...chatGpt.handlers, ...copilot.handlers, spare);
  const network = { clock, http: new NodeHttp('0.0.0') };
  Object.assign(ports, { gateways: createGateways(network), logins: createLogins(box, network, env(box)) });
  restart();
  return {
    ...ports,
    box,
    ask,
    activity,
    chatGpt,
    copilot,
    stored: (path) => JSON.parse(box.read(path)),
    /** Moves the clock on until `work` is done. */
    async waitOut(work) {
      let isDone = false;
      void work.finally(() => (isDone = true));
      while (!isDone) await clock.advance(1000);
      return work;
    },
  };
}
