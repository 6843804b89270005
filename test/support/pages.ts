// The manual's pages, read as GitHub reads them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { ROOT } from './sandbox.js';

const inDocs = readdirSync(join(ROOT, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));

/** Paths from the project's root. */
export const PAGES = ['README.md', 'CHANGELOG.md', ...inDocs.map((name) => `docs/${name}`)];

/** A page's tokens of these types, at any depth and in order. */
export function tokensIn(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}
