import { createParser } from 'eventsource-parser';
import type { HttpStream, Mend } from '../../../ports/index.js';
import { messageOf } from '../../../ports/problem.js';
import { parseJson } from '../../system/outside-data.js';
import { summarise } from '../failure/error-body.js';
import { GatewayError, malformed, notAModel, ReplyFailure, tooLarge } from '../failure/errors.js';
import type { Decoder } from './decoder.js';
import { LIMITS } from './limits.js';
import { isKeepAlive, namesKeepAlive } from './mend/keep-alive.js';

interface BodyReader {
  feed(text: string): 'stop' | undefined;
  end(): void;
}

function eventReader(decoder: Decoder, mends: Set<Mend>): BodyReader {
  let state: 'reading' | 'draining' | 'stopped' = 'reading';
  const parser = createParser({
    maxBufferSize: LIMITS.event,
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw tooLarge('an event', LIMITS.event);
    },
    onEvent({ event, data }) {
      if (state === 'stopped' || data === '' || namesKeepAlive(event)) return;
      if (data.length > LIMITS.event) throw tooLarge('an event', LIMITS.event);
      const isDone = data.startsWith('[DONE]');
      const frame = isDone ? undefined : parseJson(data);
      if (event === 'error' && (frame !== undefined || state === 'reading')) throw new GatewayError(frame ?? data);
      if (isDone) decoder.done?.();
      else if (state === 'reading' && isKeepAlive(data, frame)) return void mends.add('keep-alive');
      else if (state === 'reading' && frame === undefined) throw malformed(`an event is not JSON: ${data}`);
      if (frame === undefined || decoder.frame(frame)) state = 'stopped';
    },
  });
  return {
    feed(text) {
      parser.feed(text);
      return state === 'stopped' ? 'stop' : undefined;
    },
    // Some gateways leave out the blank line after their last event. Half an event is no JSON, and counts for nothing.
    end() {
      if (state === 'stopped') return;
      state = 'draining';
      parser.feed('\n\n');
    },
  };
}

function documentReader(decoder: Decoder): BodyReader {
  let body = '';
  return {
    feed(text) {
      if ((body += text).length > LIMITS.event) throw tooLarge('the reply', LIMITS.event);
      return undefined;
    },
    end() {
      const json = parseJson(body);
      if (json !== undefined) decoder.whole(json);
      else if (/^[[{]/.test(body)) throw new ReplyFailure('cut', 'the reply is not a whole JSON document');
      else throw notAModel(summarise(body.slice(0, LIMITS.errorBody)));
    },
  };
}

/**
 * Feeds a reply to `decoder`, as events or as one document. Its first character tells which, since gateways get the
 * content type wrong. Resolves to the cause if the connection broke.
 */
export async function readFrames(
  response: HttpStream,
  decoder: Decoder,
  mends: Set<Mend>,
): Promise<string | undefined> {
  let reader: BodyReader | undefined;
  let received = 0;
  let thrown: { readonly error: unknown } | undefined;
  const feed = (text: string): 'stop' | undefined => {
    if ((received += text.length) > LIMITS.stream) throw tooLarge('the stream', LIMITS.stream);
    if (reader) return reader.feed(text);
    const start = text.trimStart();
    if (!start) return undefined;
    reader = /^[:deir]/.test(start) ? eventReader(decoder, mends) : documentReader(decoder);
    return reader.feed(start);
  };
  const breakage = await response
    .read((text) => {
      try {
        return feed(text);
      } catch (error) {
        thrown = { error };
        throw error;
      }
    })
    .then(() => undefined, messageOf);
  if (thrown) throw thrown.error;
  reader?.end();
  return breakage;
}
