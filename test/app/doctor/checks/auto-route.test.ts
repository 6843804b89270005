import { expect, test } from '@jest/globals';
import { left } from 'fp-ts/lib/Either.js';
import { machine, PRICE } from '../machine.js';

test('doctor shows the URL, the key that it needs and the model chosen', async () => {
  const box = await machine(
    { first: { price: PRICE }, second: { price: PRICE } },
    { auto_route: { classifier: 'jev' } },
  );
  expect(await box.says('auto-routing')).toMatch(/^FAIL https:\/\/api\.typesafe\.ai.*sonata auth add typesafe/);
  box.credentials.stored = new Map([...box.credentials.stored, ['typesafe', ['key']]]);
  expect(await box.says('auto-routing')).toMatch(/^note .*the typesafe key; model: jev-latest;.*sonata catalog update/);
  Object.assign(box.classifier, {
    cached: { systems: [{ key: 'jev-2', capability: 81 }] },
    served: [{ id: 'jev-2.0' }],
  });
  expect(await box.says('auto-routing')).toBe(
    'ok https://api.typesafe.ai, with the typesafe key; model: jev-2.0 (JevBench 81.0)',
  );
});

test('a refused key fails, and a file of logins that others can read does too', async () => {
  const box = await machine(undefined, { auto_route: { classifier: 'jev', base_url: 'https://jev.example' } });
  box.classifier.models = async () => left({ kind: 'refused', status: 401 });
  box.probes.stateFiles.logins = { isShared: true };
  expect(await box.says('auto-routing')).toMatch(/^FAIL .*HTTP 401.*sonata auth add auto-route/);
  expect(await box.says('logins file')).toContain('chmod 600');
});
