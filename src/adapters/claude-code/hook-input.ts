import * as t from 'io-ts';

export const HookInput = t.intersection([
  t.type({ hook_event_name: t.string, session_id: t.string, cwd: t.string }),
  t.partial({
    transcript_path: t.unknown,
    permission_mode: t.string,
    agent_id: t.string,
    agent_type: t.string,
    model: t.unknown,
    tool_name: t.string,
    tool_use_id: t.unknown,
    tool_input: t.UnknownRecord,
    tool_response: t.unknown,
    prompt: t.unknown,
    reason: t.unknown,
  }),
]);
export type HookInput = t.TypeOf<typeof HookInput>;
