// How each kind of gateway lists its models.
import * as t from 'io-ts';
import { modelId } from '../../domain/config/values.js';
import { dialectAt } from '../../domain/known/providers.js';
import type { ListedModel, ListRequest, Rates } from '../../ports/index.js';
import { fieldsOf } from '../system/outside-data.js';

interface ListFormat {
  readonly url: (baseUrl: string, cursor?: string) => string;
  readonly headers: (key: string | undefined) => Record<string, string>;
  /** Undefined when the reply is no list. */
  readonly read: (data: unknown) => Page | undefined;
}

export interface Page {
  readonly models: ListedModel[];
  /** As the gateway wrote them, in the format that local servers use. */
  readonly rows?: Record<string, unknown>[];
  readonly next?: string;
}

const Strings = t.array(t.string);
const isId = (id: unknown): id is string => modelId.decode(id)._tag === 'Right';
const records = (rows: readonly unknown[]): Record<string, unknown>[] => rows.filter(t.UnknownRecord.is);
const query = (name: string, cursor?: string): string => (cursor ? `&${name}=${encodeURIComponent(cursor)}` : '');

const windowIn = (...fields: unknown[]): number | undefined =>
  fields.find((field): field is number => Number.isSafeInteger(field) && Number(field) > 0);

/** OpenRouter's form, which others copy: dollars per token, as text. A negative rate means that it varies. */
function rateOf(perToken: unknown): number | undefined {
  const rate = typeof perToken === 'string' && perToken !== '' ? Number(perToken) : NaN;
  return rate >= 0 && rate < 1 ? Number((rate * 1e6).toPrecision(10)) : undefined;
}

function priceIn(pricing: unknown): Rates | undefined {
  if (!t.UnknownRecord.is(pricing)) return undefined;
  const [input, output] = [rateOf(pricing.prompt), rateOf(pricing.completion)];
  if (input === undefined || output === undefined) return undefined;
  return {
    input,
    output,
    cachedInput: rateOf(pricing.input_cache_read),
    cacheWrite: rateOf(pricing.input_cache_write),
  };
}

/** In the words of OpenRouter, Groq and Mistral, which others copy. */
function callsToolsIn(row: Record<string, unknown>): boolean | undefined {
  const { completion_chat: chats, function_calling: calls } = fieldsOf(row.capabilities);
  const outputs = row.output_modalities ?? fieldsOf(row.architecture).output_modalities;
  // Mistral says that its OCR and speech models call functions.
  if (chats === false || (Strings.is(outputs) && outputs.some((kind) => kind !== 'text'))) return false;
  const features = [row.supported_parameters, row.supported_features].filter(Strings.is);
  if (features.length > 0) return features.flat().some((name) => /^(tools|function[-_]calling)$/.test(name));
  return t.boolean.is(calls) ? calls : undefined;
}

function usualModel(row: Record<string, unknown>): ListedModel[] {
  const { id, name, aliases, deprecation } = row;
  if (!isId(id)) return [];
  const { context_length, context_window, max_context_length, max_model_len, max_input_tokens } = row;
  return [
    {
      id,
      contextWindow: windowIn(max_input_tokens, context_length, context_window, max_context_length, max_model_len),
      price: priceIn(row.pricing),
      callsTools: callsToolsIn(row),
      isDeprecated: t.string.is(deprecation) || row.active === false || undefined,
      aliasOf: Strings.is(aliases) && isId(name) && aliases.includes(name) ? name : undefined,
    },
  ];
}

const UsualPage = t.type({ data: t.UnknownArray });
const MorePages = t.type({ has_more: t.literal(true), last_id: t.string });

const usual: ListFormat = {
  url: (baseUrl) => `${baseUrl}/models`,
  headers: (key) => ({ ...(key && { authorization: `Bearer ${key}` }) }),
  read(data) {
    const rows = UsualPage.is(data) ? data.data : data;
    return t.UnknownArray.is(rows) ? { models: records(rows).flatMap(usualModel), rows: records(rows) } : undefined;
  },
};

const anthropic: ListFormat = {
  url: (baseUrl, cursor) => `${baseUrl.replace(/\/v1$/, '')}/v1/models?limit=1000${query('after_id', cursor)}`,
  headers: (key) => ({ 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }),
  read(data) {
    const page = usual.read(data);
    return page && { ...page, next: MorePages.is(data) ? data.last_id : undefined };
  },
};

const GooglePage = t.intersection([t.type({ models: t.UnknownArray }), t.partial({ nextPageToken: t.string })]);

function googleModel(row: Record<string, unknown>): ListedModel[] {
  const { name, supportedGenerationMethods: methods, inputTokenLimit } = row;
  const id = typeof name === 'string' && name.replace(/^models\//, '');
  const generates = Strings.is(methods) && methods.includes('generateContent');
  return isId(id) && generates ? [{ id, contextWindow: windowIn(inputTokenLimit) }] : [];
}

const google: ListFormat = {
  url: (baseUrl, cursor) => `${baseUrl}/models?pageSize=1000${query('pageToken', cursor)}`,
  headers: (key) => ({ ...(key && { 'x-goog-api-key': key }) }),
  read: (data) =>
    GooglePage.is(data) ? { models: records(data.models).flatMap(googleModel), next: data.nextPageToken } : undefined,
};

export function listFormatOf(gateway: Pick<ListRequest, 'baseUrl' | 'provider'>): ListFormat {
  const dialect = dialectAt(gateway);
  if (dialect === 'anthropic') return anthropic;
  return dialect === 'gemini' ? google : usual;
}
