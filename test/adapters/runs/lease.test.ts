import { utimesSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { grantLease, hasLapsed, isHeldElsewhere } from '../../../src/adapters/runs/lease.js';
import { sandbox } from '../../support/use-sandbox.js';

test.each([1, 4e9])('a lease stamped %d by another clock holds while it is renewed, and only then', async (time) => {
  const box = sandbox();
  const [renewed, left] = [box.path('renewed'), box.path('left')];
  for (const file of [renewed, left]) {
    grantLease(file);
    utimesSync(file, time, time);
  }
  const patience = { doubtMs: 1000, watchMs: 200 };
  const verdicts = Promise.all([renewed, left].map((file) => hasLapsed(file, patience)));
  utimesSync(renewed, time + 1, time + 1);
  expect([await verdicts, isHeldElsewhere(renewed)]).toEqual([[false, true], false]);
});
