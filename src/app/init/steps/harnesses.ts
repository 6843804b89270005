// Offers the models that the user's other coding CLIs already have.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import { BUILT_IN_HARNESSES, KNOWN_HARNESSES } from '../../../domain/known/harnesses.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { harnessModelEdits, type HarnessModel } from '../harness-models.js';
import { configOf, editConfig, inOrder, type Question, type Session, type Step } from '../plan.js';

const DISCOVERABLE: readonly string[] = BUILT_IN_HARNESSES.filter((name) => !KNOWN_HARNESSES.get(name)?.isClient);

/** Splits `harness/id`, `harness/provider` or `harness`. */
const splitName = (text: string): [harness: string, rest: string] => {
  const [harness = '', ...rest] = text.trim().split('/');
  return [harness, rest.join('/')];
};

async function modelsOf({ harnesses, once }: Session, harness: string): Promise<Result<HarnessModel[]>> {
  const listed = await once(
    ['harness', harness],
    async () => (await (await harnesses.get(harness))?.discover()) ?? right([]),
  );
  if (isLeft(listed)) return fail('unavailable', `${harness} gave no models: ${listed.left.message}`);
  if (listed.right.length === 0)
    return fail('unavailable', `${harness} gave no models. Log in to it, or add a provider there.`);
  return right(listed.right.map((model) => ({ ...model, harness })));
}

export async function installedHarnesses({ harnesses }: Session): Promise<string[]> {
  const isInstalled = await Promise.all(DISCOVERABLE.map(async (name) => (await harnesses.get(name))?.isInstalled()));
  return DISCOVERABLE.filter((_, index) => isInstalled[index]);
}

async function askForHarness(
  session: Session,
  installed: readonly string[],
  why = '',
): Promise<Result<{ harness: string; found: HarnessModel[] }>> {
  const choices = installed.map((name) => ({ value: name, label: name }));
  const picked = await session.prompts.pickOne(`${why}Add models from which CLI, for \`sonata dispatch\`?`, choices);
  if (isLeft(picked)) return picked;
  const found = await modelsOf(session, picked.right);
  return isLeft(found)
    ? askForHarness(session, installed, `${found.left.message}\n`)
    : right({ harness: picked.right, found: found.right });
}

export const askForHarnessModels: Question = async ({ plan: { harnessModels: had = [] } }, session) => {
  const installed = await installedHarnesses(session);
  if (installed.length === 0) return fail('not-found', `None of ${DISCOVERABLE.join(', ')} is installed.`);
  const chosen = await askForHarness(session, installed);
  if (isLeft(chosen)) return chosen;
  const { harness, found } = chosen.right;
  const nameOf = (model: HarnessModel): string => `${model.harness}/${model.id}`;
  const picked = await session.prompts.pickMany(
    `Models from ${harness}`,
    found.map((model) => ({ value: nameOf(model), label: model.id, detail: model.provider })),
    had.map(nameOf),
  );
  const others = had.filter((model) => model.harness !== harness).map(nameOf);
  return isLeft(picked) ? picked : right({ harnessModels: [...others, ...picked.right] });
};

function pickFrom(names: readonly string[], harness: string, found: readonly HarnessModel[]): Result<HarnessModel[]> {
  const picked: HarnessModel[] = [];
  for (const [, wanted] of names.map(splitName).filter(([name]) => name === harness)) {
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
    const found = await modelsOf(session, harness);
    const picked = isLeft(found) ? found : pickFrom(session.request.harnessModels ?? [], harness, found.right);
    return isLeft(picked)
      ? picked
      : right({ ...plan, harnessModels: [...(plan.harnessModels ?? []), ...picked.right] });
  };

/** Comes before the providers, since someone with a harness may need none. */
export const discoverHarnessModels: Step = (plan, session) => {
  const named = [...new Set(session.request.harnessModels?.map((text) => splitName(text)[0]))];
  const unknown = named.find((name) => !DISCOVERABLE.includes(name));
  if (unknown === undefined) return inOrder(named.map(discoverIn))(plan, session);
  return fail(
    'bad-input',
    `--harness-models: "${unknown}" is none of ${DISCOVERABLE.join(', ')}.${didYouMean(unknown, DISCOVERABLE)}`,
  );
};

/** Comes after the gateways' models, so that a model which both serve gets one entry with two routes. */
export const addHarnessModels: Step = (plan, session) => {
  const { edits, added } = harnessModelEdits(configOf(plan), plan.harnessModels ?? []);
  return editConfig({ ...plan, added: [...plan.added, ...added] }, session, edits);
};
