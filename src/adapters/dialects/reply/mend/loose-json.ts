// jsonrepair reads almost anything: it closes what was cut off, and guesses where a string ends. So it is given only
// text that splits into whole tokens, and is believed only if it has left their structure as it was.
import type { Json } from '../../../../ports/index.js';
import { parseJson } from '../../../system/outside-data.js';
import { LIMITS } from '../limits.js';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'/s;
const WORD =
  /[a-zA-Z_$-][\w$-]*(?=\s*:)|(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|[tT]rue|[fF]alse|null|None)(?![\w$-])/;
const TOKEN = new RegExp(`\\s+|//[^\\n]*\\n|/\\*.*?\\*/|([{}[\\]:,]|${STRING.source}|${WORD.source})`, 'gsy');
const FENCED = /^```\w*\s([^]*)```$/;
/** The model's own end markers, which a server's parser left on. */
const END_MARKERS = /^(?:\s|<[^<>\s]+>)*$/;

/** `\d` in a pattern means a backslash, which the library would drop. Beside a `\n`, as in `C:\dir\new`, nobody can tell. */
function withBackslashesKept(token: string): string | undefined {
  const escapes: string[] = token.match(/\\(?:u[\da-fA-F]{4}|.)/gs) ?? [];
  const others = escapes.filter((escape) => escape !== '\\"' && escape !== `\\${token.charAt(0)}`);
  if (others.every((escape) => /^\\([\\/bfnrt]|u.{4})$/.test(escape))) return token;
  const areLiteral = token.startsWith('"') && others.every((escape) => /^\\[^\\/bfnrtux\d'`$\n]$/.test(escape));
  return areLiteral ? token.replace(/\\([^"])/g, '\\\\$1') : undefined;
}

/** Without comments and trailing commas. */
function tokensOf(text: string): string[] | undefined {
  const tokens: string[] = [];
  let length = 0;
  for (const [matched, found] of text.matchAll(TOKEN)) {
    length += matched.length;
    if (found === undefined) continue;
    const token = withBackslashesKept(found);
    if ((token === '}' || token === ']') && tokens.at(-1) === ',') tokens.pop();
    if (token === undefined || tokens.push(token) > LIMITS.looseTokens) return undefined;
  }
  return END_MARKERS.test(text.slice(length)) ? tokens : undefined;
}

const structureOf = (tokens: readonly string[] = []): string =>
  tokens.map((token) => ('{}[]:,'.includes(token) ? token : 'v')).join('');

/** Reads JSON, or whole text that is JSON but for its quotes, commas, comments, line breaks or wrapping. */
export async function parseLoosely(text: string): Promise<Json | undefined> {
  const strict = parseJson(text);
  if (strict !== undefined || text.length > LIMITS.loose) return strict;
  const tokens = tokensOf(FENCED.exec(text.trim())?.[1] ?? text);
  if (!tokens?.length) return undefined;
  const { jsonrepair } = await import('jsonrepair');
  try {
    // A line break after a string stops the library from looking further for its end.
    const repaired = jsonrepair(tokens.join('\n'));
    const [given, read] = [structureOf(tokens), structureOf(tokensOf(repaired))];
    return read && (given === read || given === `${read}}`) ? parseJson(repaired) : undefined;
  } catch {
    return undefined;
  }
}
