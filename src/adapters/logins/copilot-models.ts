import * as t from 'io-ts';
import { LEVELS } from '../../domain/config/effort.js';
import { modelId } from '../../domain/config/values.js';
import type { DialectName, ListedModel, LoginAccess } from '../../ports/index.js';
import { fieldsOf, itemsOf } from '../system/outside-data.js';

export interface CopilotModel {
  readonly listed: ListedModel;
  /** Copilot's own picker shows it. */
  readonly isOffered: boolean;
  readonly serving: Pick<LoginAccess, 'dialect' | 'outputLimit' | 'levels'>;
}

/** A model's own protocol comes first, since chat loses its reasoning and its cache markers. */
const ENDPOINTS: readonly (readonly [string, DialectName])[] = [
  ['/v1/messages', 'anthropic'],
  ['/responses', 'responses'],
];

const Page = t.type({ data: t.UnknownArray });
const countOf = (value: unknown): number | undefined => (t.Int.is(value) && value > 0 ? value : undefined);

function modelOf(row: unknown): CopilotModel[] {
  const { id, policy, model_picker_enabled, supported_endpoints, capabilities } = fieldsOf(row);
  if (!modelId.is(id)) return [];
  const [limits, supports] = [fieldsOf(fieldsOf(capabilities).limits), fieldsOf(fieldsOf(capabilities).supports)];
  const levels = LEVELS.filter((level) => itemsOf(supports.reasoning_effort).includes(level));
  return [
    {
      listed: {
        id,
        contextWindow: countOf(limits.max_prompt_tokens) ?? countOf(limits.max_context_window_tokens),
        callsTools: supports.tool_calls === true,
      },
      isOffered: model_picker_enabled !== false && fieldsOf(policy).state !== 'disabled',
      serving: {
        dialect: ENDPOINTS.find(([path]) => itemsOf(supported_endpoints).includes(path))?.[1] ?? 'chat',
        outputLimit: countOf(limits.max_output_tokens),
        levels: levels.length > 0 ? levels : undefined,
      },
    },
  ];
}

export const readModels = (data: unknown): CopilotModel[] | undefined =>
  Page.is(data) ? data.data.flatMap(modelOf) : undefined;
