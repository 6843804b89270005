import { isObject } from '../../json.js';

const NAMES = /^(ping|pong|keep.?alive|heart.?beat)$/i;
/** Words, and so no piece of an event that was torn. */
const PLAIN = /^[^{}"]{0,200}$/;
const COMPLAINT = /err|fail|exception|time.?out|timed|abort|refus|denied|limit|overload|unavailable|invalid|bad/i;

export const namesKeepAlive = (name: unknown): boolean => typeof name === 'string' && NAMES.test(name);

/** Whether an event's data only keeps the connection open. `frame` is the data as JSON, if it is JSON. */
export function isKeepAlive(data: string, frame: unknown): boolean {
  if (isObject(frame)) {
    if (frame.choices ?? frame.type ?? frame.candidates ?? frame.error) return false;
    const entries = Object.entries(frame);
    return entries.length === 0 || entries.flat().some(namesKeepAlive);
  }
  const text = typeof frame === 'string' ? frame : data.trim();
  return text.startsWith(':') || (PLAIN.test(text) && !COMPLAINT.test(text));
}
