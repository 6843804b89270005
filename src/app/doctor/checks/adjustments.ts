import { localServerNamed } from '../../../domain/known/local-servers.js';
import { providerOf } from '../../../domain/known/providers.js';
import { howToRaise, mayCutPrompts } from '../../../domain/routing/cut-prompt.js';
import type { ModelAdjustments, LoadedConfig } from '../../../ports/index.js';
import { adjustedModels } from '../../wording/adjustments.js';
import { duration } from '../../wording/words.js';
import type { Check } from '../check.js';
import { note, setLine, type Finding } from '../finding.js';

/** A window that turned out smaller than the config's is most often a local server's setting. */
function smallWindow({ model, gateway, adjustments }: ModelAdjustments, { config, path }: LoadedConfig): Finding[] {
  const [learned, written] = [adjustments.contextWindow, config.models.get(model)?.native?.contextWindow];
  const host = config.gateways.get(gateway);
  if (!learned || !written || !host || learned >= written) return [];
  const match = setLine(path, ['models', model], `context_window = ${learned}`);
  const mayBeOwn = host.auth === 'api-key' && mayCutPrompts({ baseUrl: host.baseUrl, provider: providerOf(host) });
  const fix = mayBeOwn
    ? `${match} Or raise the window. ${howToRaise(localServerNamed(host.provider), learned + 1)}`
    : match;
  return [note('context window', `${model} has ${written} tokens here, and turned out to hold ${learned}`, fix)];
}

export const checkAdjustments: Check = ({ clock, adjustmentStore }, { source }) =>
  Promise.resolve([
    ...adjustmentStore.all().flatMap((entry) => (source ? smallWindow(entry, source) : [])),
    ...adjustedModels(adjustmentStore).map(({ model, gateway, changes, until }) =>
      note(
        'left out',
        `${model} on ${gateway} refused a request, and now gets ${changes.join(', ')}`,
        `Sonata tries the full request again in ${duration(until - clock.now())}. To do so now, delete ${adjustmentStore.path} and run \`sonata restart\`.`,
      ),
    ),
  ]);
