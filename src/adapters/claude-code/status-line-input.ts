import * as t from 'io-ts';
import { orNull, parseJson } from '../system/outside-data.js';

const Input = t.partial({
  session_id: orNull(t.string),
  cwd: orNull(t.string),
  workspace: orNull(t.partial({ project_dir: orNull(t.string) })),
});

/** What Claude Code pipes to a status line. Any part of it may be absent. */
export function parseStatusLineInput(text: string, cwd: string): { directory: string; session?: string } {
  const input = parseJson(text);
  if (!Input.is(input)) return { directory: cwd };
  return { directory: input.workspace?.project_dir ?? input.cwd ?? cwd, session: input.session_id ?? undefined };
}
