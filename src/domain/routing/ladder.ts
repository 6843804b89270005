// Looks for the least change that gets a refused request through. A refusal is free and a reply is not, so the search
// ends with the first form that passes: each step is tried alone before any are tried together.
import type { Adjustments, CallFailure, Plainer, Step } from '../../ports/index.js';
import { dropsImages, losesContent } from './steps.js';

/** Calls after the first. */
export const MOST_RUNGS = 16;
const MOST_REPAIRS = 3;
const MOST_TOGETHER = 4;
const MOST_IN_DOUBT = 2;
const LONG_SHOTS_ALONE = 5;
const COMPARED_CHARACTERS = 200;

/** One form of the request. */
export interface Rung {
  /** What the model was known to need, with the repairs that its refusals have asked for since. */
  readonly repaired: Adjustments;
  /** The part of those repairs that holds for the next request too. */
  readonly lasting: Adjustments;
  readonly repairs: number;
  /** The steps that it adds. */
  readonly steps: readonly Step[];
  /** Of those, the ones that may be needless. */
  readonly unproven: readonly Step[];
  /** Of those, the ones that only this request needs. */
  readonly once: readonly Step[];
}

export interface Circumstances {
  /** The conversation's last request met the same refusal. */
  readonly isRepeated: boolean;
  /** What got its last request through, and was not remembered. */
  readonly workedBefore: readonly Step[];
  /** Evidence that a step, should it pass, says more of this request than of the model. */
  readonly holdsOnce: (step: Step, isSuspect: boolean) => boolean;
}

/** A refusal without its ids, counts and positions. */
export const gistOf = ({ status, message }: CallFailure): string =>
  `${status} ${message.replace(/[\w-]*\d[\w-]*/g, '').slice(0, COMPARED_CHARACTERS)}`;

export const adjustmentsOn = ({ repaired, steps }: Rung): Adjustments =>
  steps.length > 0 ? { ...repaired, steps: [...(repaired.steps ?? []), ...steps] } : repaired;

const alone = (steps: readonly Step[]): Step[][] => steps.map((step) => [step]);

/** The sets of steps to try after a refusal, in order. */
function stepSets({ status }: CallFailure, plainer: Plainer, { isRepeated, workedBefore }: Circumstances): Step[][] {
  const { suspects, others, longShots, lastResorts = [], isDoubtful } = plainer;
  const likely = [...suspects, ...others];
  // The cap's other name is no plainer, and may itself be refused.
  const all = [...likely, ...longShots.filter((step) => step !== 'cap-field')];
  const plainest = [...all, ...lastResorts];
  const known = workedBefore.filter((step) => plainest.includes(step));
  if (isDoubtful) {
    // One call settles whether any form passes. A 500 gets it only when it comes again, since most pass by themselves.
    const caps = longShots.filter((step) => step.startsWith('cap:'));
    const isUnusual = others.length > 0 || (status === 402 && caps.length > 0);
    const isWorthOneCall = isUnusual && (status !== 500 || isRepeated);
    return [known, ...alone(suspects.slice(0, MOST_IN_DOUBT)), isWorthOneCall ? all : []];
  }
  // A request with nothing unusual in it is most likely refused for what it says.
  if (likely.length === 0 && known.length === 0 && !isRepeated) return [];
  return [
    known,
    ...alone([...likely, ...longShots.slice(0, LONG_SHOTS_ALONE)].slice(0, MOST_RUNGS - MOST_TOGETHER)),
    likely.filter((step) => !losesContent(step)),
    likely.filter((step) => step !== 'images:0'),
    all,
    plainest,
  ];
}

function repairOf(from: Rung, { repair, repairHoldsOnce }: CallFailure): Rung[] {
  if (!repair || from.repairs >= MOST_REPAIRS) return [];
  const before = new Map<string, unknown>(Object.entries(adjustmentsOn(from)));
  const changes = Object.fromEntries(Object.entries(repair).filter(([key, value]) => value !== before.get(key)));
  const lasting = repairHoldsOnce ? from.lasting : { ...from.lasting, ...changes };
  return [{ ...from, repaired: { ...from.repaired, ...changes }, lasting, repairs: from.repairs + 1 }];
}

interface Waiting {
  readonly rung: Rung;
  /** Of the refusal that it answers. */
  readonly gist: string;
  readonly isRepair: boolean;
}

export class Ladder {
  /** It stopped at a form that drops images. */
  hasSparedImages = false;
  readonly #waiting: Waiting[] = [];
  readonly #tried = new Set<string>();
  #last?: Waiting;

  constructor(
    known: Adjustments,
    refusal: CallFailure,
    private readonly circumstances: Circumstances,
  ) {
    this.#branch({ repaired: known, lasting: {}, repairs: 0, steps: [], unproven: [], once: [] }, refusal);
  }

  next(mayDropImages: boolean): Rung | undefined {
    while (this.#tried.size < MOST_RUNGS && (this.#last = this.#waiting.shift())) {
      const { rung } = this.#last;
      if (!mayDropImages && (rung.lasting.isTextOnly || rung.steps.some(dropsImages))) {
        this.hasSparedImages = true;
        return undefined;
      }
      const form = JSON.stringify([rung.repaired, rung.steps.toSorted()]);
      if (this.#tried.has(form)) continue;
      this.#tried.add(form);
      return rung;
    }
    return undefined;
  }

  /** The last form was refused too. Another refusal than before shows that it got past one fault and met the next. */
  refused(refusal: CallFailure): void {
    if (!this.#last) return;
    const { rung, gist, isRepair } = this.#last;
    if (gistOf(refusal) !== gist || (isRepair && refusal.repair)) this.#branch(rung, refusal);
  }

  /** What was waiting stays behind the new forms, in case the new refusal is of the step's own making. */
  #branch(from: Rung, refusal: CallFailure): void {
    const { plainer } = refusal;
    const gist = gistOf(refusal);
    const sets = plainer ? stepSets(refusal, plainer, this.circumstances).filter((steps) => steps.length > 0) : [];
    const isSuspect = (step: Step): boolean => plainer?.suspects.includes(step) ?? false;
    const holdsOnce = (step: Step): boolean =>
      (plainer?.holdsOnce === true && losesContent(step)) || this.circumstances.holdsOnce(step, isSuspect(step));
    const climbed = sets.map((steps): Rung => {
      // A gateway that answers after a 500 may only have recovered.
      const isProof = steps.length === 1 && (refusal.status !== 500 || steps.every(isSuspect));
      return {
        ...from,
        steps: [...from.steps, ...steps],
        unproven: [...from.unproven, ...(isProof ? [] : steps)],
        once: [...from.once, ...steps.filter(holdsOnce)],
      };
    });
    this.#waiting.unshift(
      ...repairOf(from, refusal).map((rung) => ({ rung, gist, isRepair: true })),
      ...climbed.map((rung) => ({ rung, gist, isRepair: false })),
    );
  }
}
