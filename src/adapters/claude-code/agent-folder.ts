import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ownershipLine } from '../../app/agents/agent-file.js';
import type { AgentFile } from '../../ports/index.js';

const FRONTMATTER = /^---[ \t]*\n(.*?)\n---/s;

export const readMarkdown = (path: string): string =>
  readFileSync(path, 'utf8')
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');

export function frontmatterField(text: string, name: string): string | undefined {
  const field = new RegExp(String.raw`^${name}:[ \t]*(["']?)(.*?)\1(?:[ \t]+#.*|[ \t]*)$`, 'm');
  return field.exec(FRONTMATTER.exec(text)?.[1] ?? '')?.[2];
}

export const bodyOf = (text: string): string => text.replace(FRONTMATTER, '').trim();

export function readAgent(path: string): AgentFile {
  // A dangling link, or a folder named like an agent, is the user's too. So is a `.MD` file, which is no agent.
  const text = path.endsWith('.md') && statSync(path, { throwIfNoEntry: false })?.isFile() ? readMarkdown(path) : '';
  const name = frontmatterField(text, 'name');
  return { path, name, text, isOwned: name === basename(path, '.md') && text.includes(ownershipLine(name)) };
}

/** Claude Code reads subfolders too. */
export function agentPathsIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.md$/i.test(file))
    .sort()
    .map((file) => join(folder, file));
}

export const readAgentFolder = (folder: string): AgentFile[] => agentPathsIn(folder).map(readAgent);
