// Routes requests past a model that fails, until the day's cap is spent.
import { createRouter, NO_USAGE } from '@sonata/domain';
import { fails, FakePorts, says } from '@sonata/domain/testing';

const ports = new FakePorts();
ports.configFiles.setMachine({
  native: { gateways: { local: { base_url: 'http://localhost:8000/v1', price: { input: 1, output: 50 } } } },
  models: { fast: { gateway: 'local', id: 'fast-1' }, steady: { gateway: 'local', id: 'steady-1' } },
  tiers: { code: { simple: ['fast', 'steady'], complex: ['steady'] } },
  budget: { daily_usd: 1 },
});
ports.gateways.script('fast-1', fails('server-error'));
ports.gateways.script('steady-1', says('Done, for 50 cents.', { usage: { ...NO_USAGE, output: 10_000 } }));

const router = createRouter(ports);
for (const content of ['Fix the test.', 'Add another.', 'And a third.']) {
  const messages = [{ role: 'user' as const, content }];
  const reply = await router.route({ model: 'sonata-code-simple', max_tokens: 10_000, messages });
  console.log(reply.kind === 'refused' ? reply.refusal.message : reply.text);
}
for (const { model, outcome } of ports.store.attempts) console.log(`${model}: ${outcome}`);
