import { KNOWN_HARNESSES } from '../../../domain/known/harnesses.js';
import type { HarnessFinding } from '../../../ports/index.js';
import type { Check } from '../check.js';
import { failure, fine, note, type Finding } from '../finding.js';

/** A harness gives a bare command as its fix, or a whole sentence. */
const asSentence = (fix: string): string => (/^[A-Z].*\.$/s.test(fix) ? fix : `Run \`${fix}\`.`);

function findingOf(harness: string, { name, status, detail, fix }: HarnessFinding): Finding {
  const title = `${harness} ${name}`;
  if (status === 'ok') return fine(title, detail);
  const advice = fix === undefined ? `If a run on ${harness} fails, \`sonata log\` has the cause.` : asSentence(fix);
  return (status === 'note' ? note : failure)(title, detail, advice);
}

/** Only the harnesses that the config's models name. Claude Code has a check of its own. */
export const checkHarnesses: Check = async ({ configFiles, harnesses }, { source }) => {
  const names = new Set([...(source?.config.models.values() ?? [])].flatMap(({ harness }) => harness?.name ?? []));
  for (const [name, { isClient }] of KNOWN_HARNESSES) if (isClient) names.delete(name);
  const machine = await configFiles.machine();
  const findings = [...names].map(async (name) => {
    const harness = await harnesses.get(
      name,
      machine._tag === 'Right' ? machine.right.config.harnesses.get(name) : undefined,
    );
    if (harness) return (await harness.check()).map((finding) => findingOf(name, finding));
    const fix = `Correct the name, or declare it under [harnesses.${name}] in ${configFiles.machinePath}.`;
    return [failure(name, 'is neither a built-in harness nor a declared one', fix)];
  });
  return (await Promise.all(findings)).flat();
};
