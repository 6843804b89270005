// No hook fires when an agent is killed or interrupted, but its transcript says so at once.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import * as t from 'io-ts';
import { parseJson } from '../system/outside-data.js';
import { isPlainId } from './session-files.js';

const TAIL_BYTES = 256 * 1024;

const Turn = t.type({ type: t.keyof({ user: null, assistant: null }), message: t.UnknownRecord });
const Texts = t.array(t.type({ text: t.string }));

/** An empty `agent` is the session's main thread. */
export function transcriptFile(sessionTranscript: string, agent: string): string | undefined {
  if (agent === '') return sessionTranscript;
  const folder = join(sessionTranscript.replace(/\.jsonl$/, ''), 'subagents');
  return isPlainId(agent) ? join(folder, `agent-${agent}.jsonl`) : undefined;
}

function tailOf(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const [tail, start] = [Buffer.allocUnsafe(TAIL_BYTES), Math.max(0, fstatSync(descriptor).size - TAIL_BYTES)];
    return tail.toString('utf8', 0, readSync(descriptor, tail, 0, TAIL_BYTES, start));
  } catch {
    return ''; // The client may be set to keep no transcripts.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Whether its last turn is an interruption, or a reply or an error that leaves it nothing to run. */
export function hasEnded(transcript: string): boolean {
  for (const line of tailOf(transcript).split('\n').reverse()) {
    const turn = parseJson(line);
    if (!Turn.is(turn)) continue;
    const { content, stop_reason: stop } = turn.message;
    if (turn.type === 'assistant') return stop === 'end_turn' || stop === 'stop_sequence';
    return Texts.is(content) && content.some(({ text }) => text.startsWith('[Request interrupted by user'));
  }
  return false;
}
