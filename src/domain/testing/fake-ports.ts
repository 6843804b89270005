import type { SessionRecord, Sessions } from '../../ports/index.js';
import { FakeAdjustmentStore } from './fake-adjustment-store.js';
import { FakeCapRecords } from './fake-cap-records.js';
import { FakeCatalog } from './fake-catalog.js';
import { FakeClassifier } from './fake-classifier.js';
import { FakeClientRules } from './fake-client-rules.js';
import { FakeClock } from './fake-clock.js';
import { FakeConfigFiles } from './fake-config-files.js';
import { FakeCredentials } from './fake-credentials.js';
import { FakeGateways } from './fake-gateways.js';
import { FakeLogins } from './fake-logins.js';
import { FakeStore } from './fake-store.js';

export class FakeSessions implements Sessions {
  readonly records = new Map<string, SessionRecord>();

  find(id: string): Promise<SessionRecord | undefined> {
    return Promise.resolve(this.records.get(id));
  }
}

/** The ports that routing and its reports need, on one clock. */
export class FakePorts {
  readonly clock = new FakeClock();
  readonly capRecords = new FakeCapRecords(this.clock);
  readonly catalog = new FakeCatalog(this.clock);
  readonly classifier = new FakeClassifier(this.clock);
  readonly clientRules = new FakeClientRules();
  readonly configFiles = new FakeConfigFiles();
  readonly credentials = new FakeCredentials();
  readonly gateways = new FakeGateways(this.clock);
  readonly adjustmentStore = new FakeAdjustmentStore(this.clock);
  readonly logins = new FakeLogins();
  readonly sessions = new FakeSessions();
  readonly store = new FakeStore();
}
