// Tells a parent which models did an agent's work, where the report came by no handback that the router could add to.
import { modelsLine } from '../../domain/marks/models-line.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { readModels } from '../claude-code/session-files.js';
import { fieldsOf } from '../system/outside-data.js';
import type { HookOutput } from './answers.js';

/** The client wakes a parent with this prompt when an agent in the background has ended. */
const ENDED = /<task-notification>\s*<task-id>([\w-]+)</g;

export function modelsContext(sessionFile: string | undefined, input: HookInput): HookOutput {
  const { hook_event_name: hookEventName, prompt, tool_response: response } = input;
  const { agentId, content } = fieldsOf(response);
  const ended = typeof prompt === 'string' ? [...prompt.matchAll(ENDED)].map(([, id]) => id) : [content && agentId];
  const lines = ended.flatMap((agent) => {
    if (sessionFile === undefined || typeof agent !== 'string') return [];
    const models = readModels(sessionFile, agent);
    const isSaid = JSON.stringify(prompt ?? content).includes(modelsLine(models));
    return models.length === 0 || isSaid ? [] : `${modelsLine(models)} (Agent ${agent})`;
  });
  return lines.length > 0 ? { hookSpecificOutput: { hookEventName, additionalContext: lines.join('\n') } } : {};
}
