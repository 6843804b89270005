import { isLeft } from 'fp-ts/lib/Either.js';
import { chooseDecisionModel } from '../../../domain/classifier/decision-model.js';
import { classifierHost, keyNameFor } from '../../../domain/classifier/host.js';
import { surroundingsOf } from '../../../domain/config/surroundings.js';
import { autoAgents } from '../../../domain/delegation/agents.js';
import { describeFallback } from '../../wording/fallbacks.js';
import type { Check } from '../check.js';
import { failure, fine, note, run } from '../finding.js';

const NAME = 'auto-routing';
const LISTING_MS = 5000;

export const checkAutoRoute: Check = async (ports, { source }) => {
  const settings = source?.config.autoRoute;
  const around = settings && (await surroundingsOf(ports, source));
  if (!settings || !around || isLeft(around)) return [];
  const { baseUrl } = settings;
  const host = classifierHost(settings, around.right);
  if (isLeft(host)) return [failure(NAME, `${baseUrl}: ${host.left.message}`, run(host.left.fix))];

  const listed = await ports.classifier.models(host.right, LISTING_MS);
  if (isLeft(listed)) {
    const { kind, status } = listed.left;
    return status === 401 || status === 403
      ? [
          failure(
            NAME,
            `${baseUrl} wants a key that it accepts (HTTP ${status})`,
            run(`sonata auth add ${keyNameFor(baseUrl)}`),
          ),
        ]
      : [
          note(
            NAME,
            `${baseUrl}: ${describeFallback(kind)}`,
            'Start the server, or correct `base_url` under [auto_route].',
          ),
        ];
  }

  const scores = await ports.classifier.scores();
  const { id = "the server's own", capability } =
    settings.model === undefined
      ? chooseDecisionModel(baseUrl, listed.right, scores?.systems ?? [])
      : { id: settings.model };
  const key = host.right.key ? `the ${keyNameFor(baseUrl)} key` : 'no key';
  const why = capability === undefined ? settings.model && ' (pinned)' : ` (JevBench ${capability.toFixed(1)})`;
  const detail = `${baseUrl}, with ${key}; model: ${id}${why ?? ''}`;
  if (autoAgents(source.config).length === 0)
    return [note(NAME, `${detail}; but no role has tiers that differ`, 'Re-rank a tier with `sonata agents`.')];
  if (settings.model === undefined && !scores)
    return [note(NAME, `${detail}; no JevBench scores are cached to choose by`, run('sonata catalog update'))];
  return [fine(NAME, detail)];
};
