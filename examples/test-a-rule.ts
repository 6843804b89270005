// Tests a rule of your own against the fake ports, with no files and no network.
import assert from 'node:assert/strict';
import { distrust, type Needs } from '@sonata/domain';
import { FakePorts } from '@sonata/domain/testing';

/** The gateways that a folder's config names and may not reach. */
async function blockedGateways(
  { configFiles, credentials }: Needs<'configFiles' | 'credentials'>,
  folder: string,
): Promise<string[]> {
  const [source, grants] = [await configFiles.forDirectory(folder), await credentials.trust()];
  if (source._tag === 'Left' || grants._tag === 'Left') return [];
  const question = { source: source.right, machine: undefined, grants: grants.right, hasKey: false };
  return [...source.right.config.gateways.values()]
    .filter((gateway) => distrust({ ...question, gateway }))
    .map(({ name }) => name);
}

const ports = new FakePorts();
const gateways = { local: { base_url: 'http://localhost:8000/v1' }, acme: { base_url: 'https://acme.example/v1' } };
ports.configFiles.setProject('/cloned', { native: { gateways } });
assert.deepEqual(await blockedGateways(ports, '/cloned'), ['acme']);

ports.credentials.grants = { origins: new Map([['acme', ['https://acme.example']]]), projects: [] };
assert.deepEqual(await blockedGateways(ports, '/cloned'), []);
console.log('acme is blocked until it is trusted');
