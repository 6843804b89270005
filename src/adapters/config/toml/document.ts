import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';

export type Path = readonly (string | number)[];

/** A `key = value`, wherever it stands. */
export interface Entry {
  readonly path: Path;
  /** The path of the header or inline table that it is written in. */
  readonly home: Path;
  readonly node: AST.TOMLKeyValue;
}

/** TOML text that has no BOM, and is empty or ends in a line break. */
export interface Document {
  readonly text: string;
  readonly lineBreak: string;
  readonly tables: readonly AST.TOMLTable[];
  readonly entries: readonly Entry[];
  readonly tokens: readonly AST.Token[];
  readonly comments: readonly AST.Comment[];
}

function entriesOf(node: AST.TOMLKeyValue, home: Path): Entry[] {
  const path = [...home, ...getStaticTOMLValue(node.key)];
  const inner = node.value.type === 'TOMLInlineTable' ? node.value.body : [];
  return [{ path, home, node }, ...inner.flatMap((part) => entriesOf(part, path))];
}

export function readDocument(text: string, lineBreak: string): Document {
  const { body, tokens, comments } = parseTOML(text, { tomlVersion: '1.1' });
  const entries = body[0].body.flatMap((node) =>
    node.type === 'TOMLTable' ? node.body.flatMap((part) => entriesOf(part, node.resolvedKey)) : entriesOf(node, []),
  );
  const tables = body[0].body.filter((node) => node.type === 'TOMLTable');
  return { text, lineBreak, tables, entries, tokens, comments };
}

/** How many keys two paths begin with in common. */
export function sharedLength(a: Path, b: Path): number {
  const differing = a.findIndex((key, index) => key !== b[index]);
  return differing < 0 ? a.length : differing;
}

export const startsWith = (path: Path, prefix: Path): boolean => sharedLength(prefix, path) === prefix.length;
export const isSamePath = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);

export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);
export const nextLineStart = (text: string, at: number): number => text.indexOf('\n', at) + 1;

/** The white space that begins the line of `at`. */
export const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';
