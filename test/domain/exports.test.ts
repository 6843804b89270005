import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as domain from '@sonata/domain';
import * as testing from '@sonata/domain/testing';

const missing = (module, names) => names.split(/\s+/).filter((name) => !(name in module));

test('the names that released docs and examples use are exported', () => {
  const released = `decodeConfig configSchema rankEntries rankModels formatCandidate routeOf TierWalk Rests COOL_DOWN_MS
    verdictOn ratesAt valueAt Bill checkCaps usageReport toUsd formatUsd distrust mayStart chooseDecisionModel judge`;
  expect(missing(domain, released)).toEqual([]);
  expect(missing(testing, 'FakePorts FakeClock FakeLogins')).toEqual([]);
});

test('so is each name that the docs say to start with', () => {
  const page = readFileSync(new URL('../../docs/library.md', import.meta.url), 'utf8');
  const [, table] = /^\| For (.*?)\n\n/ms.exec(page);
  expect(missing(domain, table.match(/(?<=`)\w+(?=`)/g).join(' '))).toEqual([]);
});

test('verdictOn takes its candidates as `lineup`', () => {
  const lineup = { alias: 'sonata-code-simple', route: 'manual', candidates: [] };
  const causes = [{ candidate: 'fast', kind: 'server-error', message: 'HTTP 500' }];
  const config = domain.decodeConfig({}, 'machine').right;
  expect(domain.verdictOn({ lineup, config, causes, tokens: 1, now: 0 })).toMatchObject({
    kind: 'overloaded',
    message: expect.stringContaining('No model of sonata-code-simple'),
  });
});
