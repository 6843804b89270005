import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';

export type Placeholder = 'task' | 'task_file' | 'model' | 'effort';

const ANYWHERE = /\{(task|task_file|model|effort)\}/;
/** A prefix such as `--model=` or `@` has no room for a script, into which a value could be injected. */
const WHOLE_ARGUMENT = new RegExp(`^([\\w@=.:/-]*)${ANYWHERE.source}$`);

export const mentions = (command: readonly string[], name: Placeholder): boolean =>
  command.slice(1).some((word) => word.includes(`{${name}}`));

export function problemIn(command: readonly string[]): string | undefined {
  const buried = command.slice(1).find((word) => ANYWHERE.test(word) && !WHOLE_ARGUMENT.test(word));
  return (
    buried &&
    `Its command has a placeholder inside the argument ${JSON.stringify(buried)}. ` +
      'Make the placeholder an argument of its own, as in "{task}" or "--model={model}".'
  );
}

/** The arguments of a declared command. One whose placeholder has no value is left out, with its option. */
export function fillArguments(
  command: readonly string[],
  values: Partial<Record<Placeholder, string>>,
): Result<string[]> {
  const problem = problemIn(command);
  if (problem) return fail('bad-config', problem);
  if (mentions(command, 'model') && values.model?.startsWith('-'))
    return fail('bad-config', `The model id "${values.model}" would be read as an option. Correct it in the config.`);
  const args: string[] = [];
  for (const word of command.slice(1)) {
    const [, prefix = '', name] = WHOLE_ARGUMENT.exec(word) ?? [];
    const value = name === undefined ? word : values[name as Placeholder];
    if (value !== undefined) args.push(prefix + value);
    else if (!prefix.startsWith('-') && /^-[\w-]+$/.test(args.at(-1) ?? '')) args.pop();
  }
  return right(args);
}
