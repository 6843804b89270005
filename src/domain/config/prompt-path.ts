import { quote } from './problem.js';

export const PROMPT_ENDINGS = '.md, .markdown or .txt';

/**
 * Why a project config may not take a prompt from `path`, if it may not. The file goes to a model and into an agent
 * file that gets committed, and the config may be a stranger's.
 */
export function projectPromptRefusal(path: string): string | undefined {
  const parts = path.split(/[/\\]/);
  if (/^([/\\~]|[a-z]:)/i.test(path) || parts.includes('..'))
    return `${quote(path)} leads outside the project. Keep the file in it, and give its path from this config's folder, without "..".`;
  if (parts.some((part) => /^\.(git|hg|svn|jj)$/i.test(part)))
    return `${quote(path)} is among version control's own files. Keep the prompt elsewhere in the project.`;
  // Keys and settings are kept in files of other kinds.
  if (!/\.(md|markdown|txt)$/i.test(path)) return `${quote(path)} is not a ${PROMPT_ENDINGS} file. Name one that is.`;
  return undefined;
}
