import { isLeft, isRight } from 'fp-ts/lib/Either.js';
import type { LoadedConfig } from '../../../ports/index.js';
import type { Check } from '../check.js';
import { failure, fine, note, run, type Finding } from '../finding.js';

const CORRECT = 'Edit the file as it says above.';

function remarksOn({ config, path }: LoadedConfig, machinePath: string): Finding[] {
  const ignored = `only the machine config can set ${config.ignoredKeys.join(', ')}`;
  return [
    config.legacy && note('legacy shape', 'it has the older [generate] tables', 'Run `sonata init` to migrate it.'),
    config.ignoredKeys.length > 0 && note('ignored keys', ignored, `Move that from ${path} to ${machinePath}.`),
  ].filter((finding) => finding !== false);
}

export const checkConfig: Check = ({ configFiles }, { loaded, source }) => {
  if (isRight(loaded)) {
    const { path, scope } = loaded.right;
    return Promise.resolve([fine('config', `${path} (${scope})`), ...remarksOn(loaded.right, configFiles.machinePath)]);
  }
  const { kind, message } = loaded.left;
  return Promise.resolve([
    kind === 'no-config'
      ? failure(
          'config',
          `there is no sonata.toml in this project or at ${configFiles.machinePath}`,
          run('sonata init'),
        )
      : failure('config', message, source ? 'Pin those levels in the file, or run `sonata init`.' : CORRECT),
  ]);
};

/** It sets every project's caps, trusted hosts and port, so it matters also where it is not the config in use. */
export const checkMachineConfig: Check = async ({ configFiles }, { loaded, source }) => {
  const machine = await configFiles.machine();
  if (isRight(machine)) return source?.scope === 'machine' ? [] : [fine('machine config', machine.right.path)];
  const { kind, message } = machine.left;
  if (kind === 'no-config') return source ? [fine('machine config', 'there is none, and none is needed')] : [];
  if (isLeft(loaded) && loaded.left.message === message) return [];
  return [failure('machine config', `no project's agents run while it is broken\n${message}`, CORRECT)];
};
