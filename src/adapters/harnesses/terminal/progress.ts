import type { HarnessEvent } from '../../../ports/index.js';
import type { Screen } from './screen.js';

/** Gives what has changed on a screen since the last look. A repaint of the same text is no sign of life. */
export function progressOn(screen: Screen): (hasEnded?: boolean) => HarnessEvent[] {
  let shown = '';
  let told = new Set<string>();
  return (hasEnded = false) => {
    const { lines, current } = screen.read();
    const text = lines.join('\n').trim();
    const hasChanged = text !== shown;
    // The cursor's line may be half written. Once it stands still, it may be the question that the program is stuck on.
    const whole = lines.filter((line, index) => line !== '' && (index !== current || hasEnded || !hasChanged));
    const steps = whole.filter((line) => !told.has(line)).map((line): HarnessEvent => ({ type: 'step', text: line }));
    told = new Set([...whole, ...lines.filter((line) => told.has(line))]);
    shown = text;
    return steps.length === 0 && hasChanged ? [{ type: 'activity' }] : steps;
  };
}
