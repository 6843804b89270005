import { isLeft } from 'fp-ts/lib/Either.js';
import { autoAgents } from '../../domain/agents.js';
import { classifierHost, keyNameFor } from '../../domain/auto-route/host.js';
import { failure, fine, note, run } from '../../domain/doctor/finding.js';
import { decisionModelAt } from '../routing/ask-classifier.js';
import { RouterMemory } from '../routing/memory.js';
import { surroundingsOf } from '../surroundings.js';
import type { Check } from './check.js';

const NAME = 'auto-routing';

export const checkAutoRoute: Check = async (ports, { source }) => {
  const settings = source?.config.autoRoute;
  const around = settings && (await surroundingsOf(ports, source));
  if (!settings || !around || isLeft(around)) return [];
  const { baseUrl } = settings;
  const host = classifierHost(settings, around.right);
  if (isLeft(host)) return [failure(NAME, `${baseUrl}: ${host.left.message}`, run(host.left.fix))];

  const { id = "the server's own", capability } = await decisionModelAt(
    { ...ports, memory: new RouterMemory() },
    settings,
    host.right,
  );
  const key = host.right.key ? `the ${keyNameFor(baseUrl)} key` : 'no key';
  const why = capability === undefined ? settings.model && ' (pinned)' : ` (JevBench ${capability.toFixed(1)})`;
  const detail = `${baseUrl}, with ${key}; model: ${id}${why ?? ''}`;
  if (autoAgents(source.config).length === 0)
    return [note(NAME, `${detail}; but no role has tiers that differ`, 'Re-rank a tier with `sonata agents`.')];
  if (settings.model === undefined && !(await ports.classifier.scores()))
    return [note(NAME, `${detail}; no JevBench scores are cached to choose by`, run('sonata catalog update'))];
  return [fine(NAME, detail)];
};
