import type { Block, MediaBlock, MessagesRequest } from '../../ports/index.js';

/** Source code, as JSON in UTF-8. Prose runs nearer four, so this errs on the large side. */
const BYTES_PER_TOKEN = 3.6;
const IMAGE_TOKENS = 1600;
/** Providers scale an image down and bill its tiles, never its bytes. The dearest, GPT-4o mini, stops at 48,169. */
const IMAGE_TOKENS_AT_MOST = 50_000;
/** A page of about 50 KB costs about 2,000 tokens, and base64 adds a third. */
const PDF_CHARACTERS_PER_TOKEN = 33;
/** What Claude Code allows. */
const USUAL_SEARCHES = 8;

export interface RequestSize {
  readonly tokens: number;
  /** No tokenizer makes more than one token of a byte of text. */
  readonly tokensAtMost: number;
  readonly bytes: number;
  readonly hasImages: boolean;
  /** A PDF is compressed or only linked, and billed by the page, so `tokensAtMost` does not bound it. */
  readonly hasPdf?: boolean;
  /** The web searches that the provider may run for it. */
  readonly searchesAtMost?: number;
  readonly asksHourCache?: boolean;
}

export const tokensInText = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

export const bytesAsJson = (value: object): number => new TextEncoder().encode(JSON.stringify(value)).length;

const marksHour = (part: { readonly type?: unknown; readonly cache_control?: unknown }): boolean =>
  (part.cache_control as { readonly ttl?: unknown } | null | undefined)?.ttl === '1h';

function searchesAllowed({ tools }: MessagesRequest): number {
  const search = tools?.find(({ type }) => type?.startsWith('web_search_'));
  if (!search) return 0;
  const { max_uses } = search;
  return max_uses && Number.isSafeInteger(max_uses) && max_uses > 0 ? max_uses : USUAL_SEARCHES;
}

/** Estimates from the body's length, so it never reads the text itself. */
export function measure(request: MessagesRequest, bodyBytes: number): RequestSize {
  let opaqueBytes = 0;
  let images = 0;
  let imageBytes = 0;
  let documentTokens = 0;
  let hasPdf = false;
  let asksHourCache = [request as object, ...(request.tools ?? [])].some(marksHour);

  const visitMedia = ({ type, source }: MediaBlock): void => {
    const encoded = source.type === 'base64' ? source.data.length : 0;
    opaqueBytes += encoded;
    if (type === 'image') {
      images += 1;
      imageBytes += encoded;
    } else if (source.type === 'content') visit(source.content);
    else if (source.type !== 'text') {
      hasPdf = true;
      documentTokens += Math.ceil(encoded / PDF_CHARACTERS_PER_TOKEN);
    }
  };
  const visit = (content: string | readonly Block[] | null | undefined): void => {
    if (!content || typeof content === 'string') return;
    for (const block of content) {
      asksHourCache ||= marksHour(block);
      if (block.type === 'tool_result') visit(block.content);
      else if (block.type === 'image' || block.type === 'document') visitMedia(block);
      else if (block.type === 'thinking') opaqueBytes += block.signature?.length ?? 0;
      else if (block.type === 'redacted_thinking') opaqueBytes += block.data.length;
    }
  };
  visit(request.system);
  for (const message of request.messages) visit(message.content);

  return {
    tokens: tokensInText(bodyBytes - opaqueBytes) + images * IMAGE_TOKENS + documentTokens,
    tokensAtMost: bodyBytes - imageBytes + images * IMAGE_TOKENS_AT_MOST,
    bytes: bodyBytes,
    hasImages: images > 0,
    hasPdf,
    searchesAtMost: searchesAllowed(request),
    asksHourCache,
  };
}

/** A conversation's last prompt, as estimated and as its model counted it. */
export interface Calibration {
  readonly estimated: number;
  readonly counted: number;
}

/** A gateway that counts only what it did not have cached, or nothing, is no guide. */
export const countOf = (last: Calibration | undefined): number | undefined =>
  last && last.counted > last.estimated / 3 ? last.counted : undefined;

/** Takes the model's own count for the part that it has seen, and estimates only what has been added. */
export function calibrate(estimated: number, last: Calibration | undefined): number {
  if (!last || estimated < last.estimated || countOf(last) === undefined) return estimated;
  return last.counted + estimated - last.estimated;
}
