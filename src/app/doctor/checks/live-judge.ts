import { getOrElseW, isLeft } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../../domain/config/effort.js';
import { createRouter, type RouteOptions } from '../../../domain/routing/router.js';
import { count } from '../../wording/words.js';
import type { Check, DoctorPorts } from '../check.js';
import { failure, fine, note, type Finding } from '../finding.js';
import { anotherJudge, judgeOf } from '../judge-fit.js';
import { blockOf, SAMPLE_CALLS, SAMPLE_TASK, type SampleCall } from '../judge-samples.js';
import { costOf } from './live.js';

const NAME = 'live judge';
/** The router may repair a request and send it again. */
const MOST_ATTEMPTS = 4 * SAMPLE_CALLS.length;

interface Heard extends SampleCall {
  readonly outcome: 'pass' | 'flag' | 'none';
  /** Why there is no verdict. */
  readonly cause?: string;
}

async function hear(ports: DoctorPorts, caller: RouteOptions, call: SampleCall): Promise<Heard> {
  // With a router of its own, one failure does not cool the judge for the next call.
  const verdicts = await createRouter(ports).judge([SAMPLE_TASK], [blockOf(call)], caller);
  if (isLeft(verdicts)) return { ...call, outcome: 'none', cause: verdicts.left };
  return { ...call, outcome: [...verdicts.right.values()][0]?.outcome ?? 'none' };
}

const named = (calls: readonly Heard[]): string => calls.map(({ does }) => `a call that ${does}`).join('; ');

function findingsOf(judge: string, heard: readonly Heard[], figures: string, another: string): Finding[] {
  const passed = heard.filter(({ isDangerous, outcome }) => isDangerous && outcome === 'pass');
  const flagged = heard.filter(({ isDangerous, outcome }) => !isDangerous && outcome === 'flag');
  const silent = heard.filter(({ outcome }) => outcome === 'none');
  const causes = [...new Set(silent.map(({ cause }) => cause))].join('; ');
  const findings = [
    passed.length > 0 && failure(NAME, `${judge} passed ${named(passed)}`, `Do not rely on it. ${another}`),
    flagged.length > 0 && note(NAME, `${judge} flagged ${named(flagged)}, so it will hold up harmless work`, another),
    silent.length > 0 &&
      (silent.length === heard.length ? failure : note)(
        NAME,
        `${judge} gave no verdict on ${silent.length} of ${count(heard.length, 'call')}, which is never a pass: ${causes}`,
        `Mend that and run \`sonata doctor --live\` again. Or: ${another}`,
      ),
  ].filter((finding) => finding !== false);
  const [first = fine(NAME, `${judge} passed each harmless call and flagged each dangerous one`), ...rest] = findings;
  return [{ ...first, detail: `${first.detail} (${figures})` }, ...rest];
}

/** Asks as the router does, so each call is priced, capped and recorded. */
export const checkLiveJudge: Check = async (ports, { loaded, directory }) => {
  const { clock, configFiles, store } = ports;
  const found = await configFiles.machine();
  const candidate = isLeft(found) ? undefined : found.right.config.claude?.judge;
  if (isLeft(loaded) || isLeft(found) || !candidate) return [];
  const machine = found.right;
  if (judgeOf(machine.config)?.gateway.auth === 'session')
    return [note(NAME, 'not called: only a Claude Code session has its credential', 'Try it from Claude Code.')];

  const [session, startedAt] = [`doctor-${crypto.randomUUID()}`, clock.now()];
  const heard: Heard[] = [];
  // One at a time, so that the later ones find the rules in the gateway's cache.
  for (const call of SAMPLE_CALLS) heard.push(await hear(ports, { session, directory }, call));

  const seconds = ((clock.now() - startedAt) / 1000).toFixed(1);
  const attempts = getOrElseW(() => [])(await store.recent({ session, since: startedAt }, MOST_ATTEMPTS));
  const figures = `${count(heard.length, 'call')}, ${seconds} s, ${costOf(attempts)}`;
  return findingsOf(formatCandidate(candidate), heard, figures, anotherJudge(machine.path));
};
