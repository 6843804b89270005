import type { FunctionResponse, Part as SdkPart } from '@google/genai';
import type { Block } from '../../../ports/index.js';
import { UNSIGNED_CALL } from '../provider-state.js';
import type { Attempt } from '../request/attempt.js';
import { isMedia, joinText, urlOf } from '../request/content.js';
import {
  historyFor,
  mediaOfResults,
  resultText,
  type AssistantTurn,
  type Result,
  type UserTurn,
} from '../request/history.js';

/** The SDK declares a function's response as a class. On the wire it is plain data. */
interface Part extends Omit<SdkPart, 'functionResponse'> {
  functionResponse?: Pick<FunctionResponse, 'id' | 'name' | 'response'> & { parts?: Pick<SdkPart, 'inlineData'>[] };
}

export interface Content {
  role?: 'user' | 'model';
  parts: Part[];
}

/** The kind of part that a thought signature came on. */
export type Bearer = 'call' | 'text' | 'thought';

/** What a thinking block's signature holds. */
export const signatureState = (bearer: Bearer, signature: string): string => `${bearer}:${signature}`;

function partOf(block: Block): Part {
  if (!isMedia(block)) return { text: joinText([block]) };
  const { source } = block;
  if (source.type === 'base64') return { inlineData: { mimeType: source.media_type, data: source.data } };
  return { fileData: { fileUri: urlOf(block), mimeType: block.type === 'document' ? 'application/pdf' : undefined } };
}

const isInline = (block: Block): boolean => isMedia(block) && block.source.type === 'base64';

function userContent({ results, blocks }: UserTurn, { quirks, optional }: Attempt): Content[] {
  const fitsInside = (block: Block): boolean => quirks.mediaInResults && isInline(block);
  const responseOf = (result: Result): Part => {
    const { call, block, content } = result;
    const parts = content.filter(fitsInside).map(partOf);
    // A result stays a string, since `$ref` is reserved inside a response.
    const response = block.is_error ? { error: joinText(content) } : { output: resultText(result) };
    return {
      functionResponse: {
        id: optional('id', call.id),
        name: call.name,
        response,
        parts: parts.length > 0 ? parts : undefined,
      },
    };
  };
  const outside = mediaOfResults(
    results.map((result) => ({ ...result, content: result.content.filter((block) => !fitsInside(block)) })),
  );
  const turns = [results.map(responseOf), [...outside, ...blocks].map(partOf)];
  return turns.filter((parts) => parts.length > 0).map((parts) => ({ role: 'user', parts }));
}

/** A signature names the kind of its part, since the client moves a thinking block that ends a message. */
function modelContent({ blocks }: AssistantTurn, { quirks, optional }: Attempt): Content {
  const parts: Part[] = [];
  const onText: string[] = [];
  let onCall: string | undefined;
  for (const block of blocks) {
    if (block.type === 'text') parts.push({ text: block.text });
    else if (block.type === 'tool_use') {
      parts.push({
        functionCall: { id: optional('id', block.id), name: block.name, args: block.input },
        thoughtSignature: onCall,
      });
      onCall = undefined;
    } else if (block.type === 'thinking' && block.signature) {
      const colon = block.signature.indexOf(':');
      const [bearer, thoughtSignature] = [block.signature.slice(0, colon), block.signature.slice(colon + 1)];
      if (bearer === 'call') onCall = thoughtSignature;
      else if (bearer === 'text') onText.push(thoughtSignature);
      else parts.push({ text: block.thinking, thought: true, thoughtSignature });
    }
  }
  for (const thoughtSignature of onText) {
    const part = parts.find((each) => each.text && !each.thoughtSignature);
    if (part) part.thoughtSignature = thoughtSignature;
    else parts.push({ text: '', thoughtSignature });
  }
  const firstCall = parts.find(({ functionCall }) => functionCall);
  if (firstCall && quirks.needsSignature) firstCall.thoughtSignature ??= UNSIGNED_CALL;
  return { role: 'model', parts };
}

export const contentsFor = (attempt: Attempt): Content[] =>
  historyFor(attempt).flatMap((turn) =>
    turn.role === 'user' ? userContent(turn, attempt) : modelContent(turn, attempt),
  );
