import { isRight } from 'fp-ts/lib/Either.js';
import { isAlias, isClaudeModel, resolveModel } from '../../../domain/routing/model-name.js';
import type { LoadedConfig } from '../../../ports/index.js';
import { isRouted } from '../../client/client-env.js';
import type { Check } from '../check.js';
import { failure, note } from '../finding.js';

function isSonatas(model: string, configs: readonly LoadedConfig[]): boolean {
  const resolved = isClaudeModel(model) ? [] : configs.map((config) => resolveModel(model, config));
  return isAlias(model) || resolved.some((list) => !isRight(list) || list.right !== undefined);
}

/** `/model` saves its argument for every project, also those in which nothing serves it. */
export const checkDefaultModel: Check = async ({ configFiles }, { client, source }) => {
  const user = client.layers.find(({ level }) => level === 'user');
  const model = client.files.find((file) => file.path === user?.source)?.model;
  const machine = await configFiles.machine();
  const machineConfigs = isRight(machine) ? [machine.right] : [];
  if (!user || !model || !isSonatas(model, [...machineConfigs, ...(source ? [source] : [])])) return [];
  const isRoutedEverywhere = isRouted(user.variables);
  const detail = `"${model}" is saved as the model of every new session, ${
    isRoutedEverywhere
      ? 'so Claude is not in charge of them, and they fail in the desktop app and where the config lacks that name'
      : 'so each one that is not routed fails'
  }`;
  const fix = `Run \`/model default\` in Claude Code, or remove "model" from ${user.source}. For one session, use \`claude --model\`.`;
  return [(isRoutedEverywhere ? note : failure)('default model', detail, fix)];
};
