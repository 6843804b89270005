import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Access, HarnessTask } from '../../../ports/index.js';
import type { Launch } from '../program.js';
import { GATE_SOURCE, READ_TOOLS, WRITE_TOOLS } from './gate.js';
import { RPC_MODE } from './rpc.js';

function toolFlags(access: Access): string[] {
  if (access === 'full') return [];
  const tools = access === 'read-only' ? READ_TOOLS : [...READ_TOOLS, ...WRITE_TOOLS];
  return ['--tools', tools.join(','), '--no-mcp'];
}

/** pi renames `.pi/commands` in the folder that it starts in. So it starts elsewhere, on a session that names the tree. */
export async function launchFor({ directory, scratch, env, modelId, level, access }: HarnessTask): Promise<Launch> {
  const [gate, session] = [join(scratch, 'gate.js'), join(scratch, 'session.jsonl')];
  const header = { type: 'session', version: 3, id: randomUUID(), timestamp: new Date(), cwd: directory };
  await writeFile(gate, GATE_SOURCE);
  await writeFile(session, `${JSON.stringify(header)}\n`);
  const thinking = level ? ['--thinking', level === 'none' ? 'off' : level] : [];
  const store = ['--session', session, '--session-dir', scratch];
  return {
    command: 'pi',
    args: [...RPC_MODE, ...store, '--extension', gate, '--model', modelId, ...thinking, ...toolFlags(access)],
    cwd: scratch,
    env,
  };
}
