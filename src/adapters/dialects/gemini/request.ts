import type { FunctionCallingConfigMode, GenerationConfig, ThinkingLevel, Tool } from '@google/genai';
import type { Level } from '../../../ports/index.js';
import type { WireRequest } from '../dialect.js';
import type { Attempt } from '../request/attempt.js';
import { instructionsFor, replySchemaOf, searchToolOf } from '../request/instructions.js';
import { functionTools, toolChoiceFor } from '../request/tools.js';
import { contentsFor, type Content } from './contents.js';

interface ThinkingConfig {
  includeThoughts: boolean;
  thinkingBudget?: number;
  thinkingLevel?: `${ThinkingLevel}` | Uppercase<Level>;
}

interface GeminiRequest {
  systemInstruction?: Content;
  tools?: Tool[];
  contents: Content[];
  toolConfig?: { functionCallingConfig: { mode: `${FunctionCallingConfigMode}`; allowedFunctionNames?: string[] } };
  generationConfig: Omit<GenerationConfig, 'thinkingConfig'> & { thinkingConfig?: ThinkingConfig };
}

const MOST_STOP_SEQUENCES = 5;
const BUDGETS: Partial<Record<Level, number>> = { none: 0, minimal: 512, low: 2048, medium: 8192 };

/** Thoughts are asked for at any level, since they are the only sign that a thinking model is at work. */
function thinkingFor({ level, quirks, target, optional }: Attempt): ThinkingConfig | undefined {
  if (!level)
    return target.facts?.reasons === false ? undefined : optional('thinkingConfig', { includeThoughts: true });
  if (quirks.effortField === 'budget' || level === 'none')
    return { includeThoughts: level !== 'none', thinkingBudget: BUDGETS[level] ?? quirks.topBudget };
  return { includeThoughts: true, thinkingLevel: level.toUpperCase() as Uppercase<Level> };
}

function toolsFor(attempt: Attempt): Tool[] | undefined {
  // `parameters` refuses most of JSON Schema.
  const functionDeclarations = functionTools(attempt).map(({ parameters, ...tool }) => ({
    ...tool,
    parametersJsonSchema: parameters,
  }));
  const tools: Tool[] = functionDeclarations.length > 0 ? [{ functionDeclarations }] : [];
  if (searchToolOf(attempt.request)) tools.push({ googleSearch: {} });
  return tools.length > 0 ? tools : undefined;
}

function toolConfigFor(attempt: Attempt): GeminiRequest['toolConfig'] {
  const choice = toolChoiceFor(attempt);
  if (!choice) return undefined;
  const allowedFunctionNames = choice.type === 'tool' ? [choice.name] : undefined;
  return { functionCallingConfig: { mode: choice.type === 'none' ? 'NONE' : 'ANY', allowedFunctionNames } };
}

export function encodeRequest(attempt: Attempt): WireRequest {
  const { request, target, optional } = attempt;
  const instructions = instructionsFor(attempt);
  const schema = replySchemaOf(attempt);
  const body: GeminiRequest = {
    systemInstruction: instructions ? { parts: [{ text: instructions }] } : undefined,
    tools: toolsFor(attempt),
    contents: contentsFor(attempt),
    toolConfig: toolConfigFor(attempt),
    generationConfig: {
      maxOutputTokens: attempt.maxTokens,
      temperature: optional('temperature', request.temperature),
      topP: optional('top_p', request.top_p),
      stopSequences: request.stop_sequences?.slice(0, MOST_STOP_SEQUENCES),
      ...(schema && { responseMimeType: 'application/json', responseJsonSchema: schema }),
      thinkingConfig: thinkingFor(attempt),
    },
  };
  const model = encodeURIComponent(target.modelId.replace(/^models\//, ''));
  return {
    url: `${target.baseUrl}/models/${model}:streamGenerateContent?alt=sse`,
    headers: target.apiKey ? { 'x-goog-api-key': target.apiKey } : {},
    body,
  };
}
