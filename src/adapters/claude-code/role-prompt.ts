import { realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { quote } from '../../domain/config/problem.js';
import { projectPromptRefusal } from '../../domain/config/prompt-path.js';
import type { LoadedConfig } from '../../ports/index.js';
import { explainReadError, readSmallFile } from '../config/small-file.js';
import { errorCode } from '../system/read-file.js';

const UTF16_BY_MARK: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

function textOf(bytes: Buffer): string | undefined {
  try {
    const text = new TextDecoder(UTF16_BY_MARK[bytes.toString('hex', 0, 2)] ?? 'utf-8', { fatal: true }).decode(bytes);
    return text.includes('\0') ? undefined : text.replace(/\r\n?/g, '\n').trim();
  } catch {
    return undefined;
  }
}

/** The text of the file that a config names as `written`, or what is wrong with it. */
export function readRolePrompt(written: string, { path, scope }: LoadedConfig, home: string): Either<string, string> {
  const refuse = (reason: string): Either<string, never> => left(`${quote(written)} ${reason}`);
  const file = written.startsWith('~/') ? resolve(home, written.slice(2)) : resolve(dirname(path), written);
  try {
    const real = realpathSync.native(file);
    if (scope === 'project' && projectPromptRefusal(relative(realpathSync.native(dirname(path)), real)))
      return refuse("leads by a link outside the project's own .md and .txt files. Put the file itself there.");
    const text = textOf(readSmallFile(real));
    if (text === undefined) return refuse('is not text. Save it as UTF-8.');
    return text ? right(text) : refuse("is empty. Write the role's instructions in it.");
  } catch (error) {
    const isMissing = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
    return refuse(isMissing ? `does not exist. Create ${file}, or correct the path.` : explainReadError(error));
  }
}
