import { realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { quote } from '../../domain/config/problem.js';
import { projectPromptRefusal, PROMPT_ENDINGS } from '../../domain/config/prompt-path.js';
import type { LoadedConfig } from '../../ports/index.js';
import { explainReadError, NOT_UTF8, readSmallFile, utf8Text } from '../config/small-file.js';
import { errorCode } from '../system/read-file.js';
import { bodyOf, frontmatterField } from './agent-folder.js';

/** A reused agent file's settings are no instructions. Prose between two rules has no keys, and stays. */
const instructionsIn = (text: string): string =>
  frontmatterField(text, String.raw`[a-z][\w-]*`) === undefined ? text : bodyOf(text);

/** The text of the file that a config names as `written`, or what is wrong with it. */
export function readRolePrompt(written: string, { path, scope }: LoadedConfig, home: string): Either<string, string> {
  const refuse = (reason: string): Either<string, never> => left(`${quote(written)} ${reason}`);
  const file = written.startsWith('~/') ? resolve(home, written.slice(2)) : resolve(dirname(path), written);
  try {
    const real = realpathSync.native(file);
    if (scope === 'project' && projectPromptRefusal(relative(realpathSync.native(dirname(path)), real)))
      return refuse(`leads by a link outside the project's own ${PROMPT_ENDINGS} files. Put the file itself there.`);
    const text = utf8Text(readSmallFile(real));
    if (text === undefined) return refuse(NOT_UTF8);
    const prompt = instructionsIn(text.replace(/\r\n?/g, '\n').trim());
    return prompt
      ? right(prompt)
      : refuse(`is empty${text.trim() && ' below its front matter'}. Write the role's instructions in it.`);
  } catch (error) {
    const isMissing = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
    return refuse(isMissing ? `does not exist. Create ${file}, or correct the path.` : explainReadError(error));
  }
}
