import { text } from 'node:stream/consumers';
import * as t from 'io-ts';
import { parseJson } from '../../domain/json.js';

const maybe = <Codec extends t.Mixed>(codec: Codec): t.UnionC<[Codec, t.NullC]> => t.union([codec, t.null]);

const Input = t.partial({
  session_id: maybe(t.string),
  cwd: maybe(t.string),
  workspace: maybe(t.partial({ project_dir: maybe(t.string) })),
});

/** What Claude Code pipes to a status line. Any part of it may be absent. */
export async function readStatusLineInput(cwd: string): Promise<{ directory: string; session?: string }> {
  const input = process.stdin.isTTY ? undefined : parseJson(await text(process.stdin));
  if (!Input.is(input)) return { directory: cwd };
  return { directory: input.workspace?.project_dir ?? input.cwd ?? cwd, session: input.session_id ?? undefined };
}
