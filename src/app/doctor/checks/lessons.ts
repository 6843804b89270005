import { adjustedModels } from '../../wording/lessons.js';
import { duration } from '../../wording/words.js';
import type { Check } from '../check.js';
import { note } from '../finding.js';

export const checkLessons: Check = ({ clock, lessons }) =>
  Promise.resolve(
    adjustedModels(lessons).map(({ model, gateway, changes, until }) =>
      note(
        'left out',
        `${model} on ${gateway} refused a request, and now gets ${changes.join(', ')}`,
        `Sonata tries the full request again in ${duration(until - clock.now())}. To do so now, delete ${lessons.path} and run \`sonata restart\`.`,
      ),
    ),
  );
