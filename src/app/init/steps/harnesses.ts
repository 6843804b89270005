// Offers the models that the user's other coding CLIs already have.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import { BUILT_IN_HARNESSES, KNOWN_HARNESSES } from '../../../domain/known/harnesses.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { harnessModelEdits, type HarnessModel } from '../harness-models.js';
import { configOf, editConfig, inOrder, withNotes, type Session, type Step } from '../plan.js';

const DISCOVERABLE: readonly string[] = BUILT_IN_HARNESSES.filter((name) => !KNOWN_HARNESSES.get(name)?.isClient);

/** Splits `harness/id`, `harness/provider` or `harness`. */
const splitName = (text: string): [harness: string, rest: string] => {
  const [harness = '', ...rest] = text.trim().split('/');
  return [harness, rest.join('/')];
};

async function wantedHarnesses({ request, mayAsk, harnesses, prompts }: Session): Promise<Result<string[]>> {
  if (request.harnessModels) {
    const named = [...new Set(request.harnessModels.map((text) => splitName(text)[0]))];
    const unknown = named.find((name) => !DISCOVERABLE.includes(name));
    if (unknown === undefined) return right(named);
    return fail(
      'bad-input',
      `--harness-models: "${unknown}" is none of ${DISCOVERABLE.join(', ')}.${didYouMean(unknown, DISCOVERABLE)}`,
    );
  }
  if (!mayAsk) return right([]);
  const isInstalled = await Promise.all(DISCOVERABLE.map(async (name) => (await harnesses.get(name))?.isInstalled()));
  const choices = DISCOVERABLE.filter((_, index) => isInstalled[index]).map((name) => ({ value: name, label: name }));
  return choices.length > 0
    ? prompts.pickMany('Add models from these CLIs, for `sonata dispatch`?', choices)
    : right([]);
}

async function pickFrom(
  session: Session,
  harness: string,
  found: readonly HarnessModel[],
): Promise<Result<HarnessModel[]>> {
  const { request, prompts } = session;
  if (!request.harnessModels)
    return prompts.pickMany(
      `Models from ${harness}`,
      found.map((model) => ({ value: model, label: model.id, detail: model.provider })),
    );
  const picked: HarnessModel[] = [];
  for (const [, wanted] of request.harnessModels.map(splitName).filter(([name]) => name === harness)) {
    const matching = found.filter(({ id, provider }) => ['', id, provider].includes(wanted));
    if (matching.length === 0) {
      const hint = didYouMean(
        wanted,
        found.flatMap(({ id, provider }) => [id, provider]),
      );
      return fail('bad-input', `--harness-models: ${harness} has no model or provider "${wanted}".${hint}`);
    }
    picked.push(...matching);
  }
  return right(picked);
}

const discoverIn =
  (harness: string): Step =>
  async (plan, session) => {
    const listed = (await (await session.harnesses.get(harness))?.discover()) ?? right([]);
    if (isLeft(listed) || listed.right.length === 0) {
      const cause = `${harness} gave no models${isLeft(listed) ? `: ${listed.left.message}` : '. Log in to it, or add a provider there.'}`;
      return session.request.harnessModels ? fail('unavailable', cause) : right(withNotes(plan, cause));
    }
    const picked = await pickFrom(
      session,
      harness,
      listed.right.map((model) => ({ ...model, harness })),
    );
    return isLeft(picked)
      ? picked
      : right({ ...plan, harnessModels: [...(plan.harnessModels ?? []), ...picked.right] });
  };

/** Comes before the providers, since someone with a harness may need none. */
export const discoverHarnessModels: Step = async (plan, session) => {
  const wanted = await wantedHarnesses(session);
  return isLeft(wanted) ? wanted : inOrder(wanted.right.map(discoverIn))(plan, session);
};

/** Comes after the gateways' models, so that a model which both serve gets one entry with two routes. */
export const addHarnessModels: Step = (plan, session) => {
  const { edits, added } = harnessModelEdits(configOf(plan), plan.harnessModels ?? []);
  return editConfig({ ...plan, added: [...plan.added, ...added] }, session, edits);
};
