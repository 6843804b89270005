// Puts a text block into Claude's reply, between its opening thinking and what it says.
import type { IncomingHttpHeaders } from 'node:http';
import { Transform } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { fieldsOf, parseJson } from '../system/outside-data.js';
import { frame } from './stream-writer.js';

const isThinking = (block: unknown): boolean => /thinking$/.test(String(fieldsOf(block).type));

const noticeFrames = (index: number, text: string): string =>
  frame({ type: 'content_block_start', index, content_block: { type: 'text', text: '' } }) +
  frame({ type: 'content_block_delta', index, delta: { type: 'text_delta', text } }) +
  frame({ type: 'content_block_stop', index });

function streamEditor(notice: string): Transform {
  const decoder = new StringDecoder();
  let isSaid = false;
  const parser = createParser({
    onComment: (comment) => editor.push(`: ${comment}\n\n`),
    onEvent({ event, data }) {
      const fields = fieldsOf(parseJson(data));
      const { type, index, content_block: block } = fields;
      if (!isSaid && type === 'content_block_start' && typeof index === 'number' && !isThinking(block)) {
        isSaid = true;
        editor.push(noticeFrames(index, notice));
      }
      const moved = isSaid && typeof index === 'number' ? JSON.stringify({ ...fields, index: index + 1 }) : data;
      editor.push(`${event ? `event: ${event}\n` : ''}data: ${moved.replaceAll('\n', '\ndata: ')}\n\n`);
    },
  });
  const editor: Transform = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      parser.feed(decoder.write(chunk));
      done();
    },
  });
  return editor;
}

function documentEditor(notice: string): Transform {
  const chunks: Buffer[] = [];
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      chunks.push(chunk);
      done();
    },
    flush(done) {
      const bytes = Buffer.concat(chunks);
      const message = fieldsOf(parseJson(bytes.toString()));
      const blocks: unknown[] = Array.isArray(message.content) ? message.content : [];
      const at = blocks.findIndex((block) => !isThinking(block));
      const content = blocks.toSpliced(at, 0, { type: 'text', text: notice });
      done(null, at < 0 ? bytes : JSON.stringify({ ...message, content }));
    },
  });
}

/** Gives nothing for a reply that came compressed though it was asked not to. */
export function noticeEditor(headers: IncomingHttpHeaders, notice: string): Transform | undefined {
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') return undefined;
  return headers['content-type']?.includes('event-stream') ? streamEditor(notice) : documentEditor(notice);
}
