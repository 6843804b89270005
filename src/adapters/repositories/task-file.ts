import { posix } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import { parse, TomlError } from 'smol-toml';
import type { Repository, Result, WrittenTask } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { explainReadError, isPresent, readSmallFile } from '../config/small-file.js';
import { fieldsOf, itemsOf } from '../system/outside-data.js';
import { readGit } from './history.js';

const TEXT_KEYS = ['brief', 'title', 'check', 'base'] as const;
const KEYS = [...TEXT_KEYS, 'may_change'];

const isText = (value: unknown): value is string =>
  typeof value === 'string' && /^[^\0]*$/.test(value) && value.trim() !== '';

async function decodeTask(
  { root, folder = '' }: Repository,
  entry: unknown,
  which: string,
): Promise<Result<WrittenTask>> {
  const refuse = (problem: string): Result<never> => fail('bad-input', `${which} ${problem}`);
  const fields = fieldsOf(entry);
  const unknown = Object.keys(fields).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) return refuse(`has the unknown key "${unknown}". The keys are ${KEYS.join(', ')}.`);
  const wrong = TEXT_KEYS.find((key) => key in fields && !isText(fields[key]));
  if (wrong) return refuse(`needs text in quotes for ${wrong}.`);
  const [brief, title, check, base = 'HEAD'] = TEXT_KEYS.map((key) => (fields[key] as string | undefined)?.trim());
  if (brief === undefined) return refuse('has no brief. Add brief = "what to do".');
  const { may_change: paths = [] } = fields;
  if (!Array.isArray(paths) || !paths.every(isText))
    return refuse('needs a list for may_change, as in ["package.json"].');
  const commit = await readGit(root, 'rev-parse', '--verify', '--end-of-options', `${base}^{commit}`);
  if (commit._tag === 'Left') return refuse(`starts from "${base}", which is no commit here. Correct its base.`);
  return right({ brief, title, check, base: commit.right, editable: paths.map((path) => posix.join(folder, path)) });
}

function readToml(file: string): Result<Record<string, unknown>> {
  if (!isPresent(file)) return fail('not-found', `There is no file of tasks at ${file}.`);
  try {
    return right(parse(new TextDecoder('utf-8', { fatal: true }).decode(readSmallFile(file))));
  } catch (error) {
    if (error instanceof TomlError) return fail('bad-input', `${file}, line ${error.line}: ${error.message.trimEnd()}`);
    if (error instanceof TypeError) return fail('bad-input', `${file} is not UTF-8. Save it as that.`);
    return fail('bad-file', `${file} ${explainReadError(error)}`);
  }
}

export async function readTasks(repository: Repository, file: string): Promise<Result<WrittenTask[]>> {
  const toml = readToml(file);
  if (toml._tag === 'Left') return toml;
  const { task, ...others } = toml.right;
  const [other] = Object.keys(others);
  if (other !== undefined || itemsOf(task).length === 0)
    return fail(
      'bad-input',
      `${file} has ${other ? `"${other}" outside a task` : 'no task'}. Start each task with [[task]].`,
    );
  const tasks: WrittenTask[] = [];
  for (const [index, entry] of itemsOf(task).entries()) {
    const decoded = await decodeTask(repository, entry, `${file}: task ${index + 1}`);
    if (decoded._tag === 'Left') return decoded;
    tasks.push(decoded.right);
  }
  return right(tasks);
}
