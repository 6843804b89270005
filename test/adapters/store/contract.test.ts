import { describe } from '@jest/globals';
import { FakeStore } from '@sonata/domain/testing';
import { sandbox } from '../../support/use-sandbox.js';
import { storeContract } from './contract.js';
import { open } from './ledger.js';

describe.each([
  ['SQLite', () => open(sandbox())],
  ['the fake', () => new FakeStore()],
])('%s', (_, make) => storeContract(make));
