import { once } from 'node:events';
import http from 'node:http';

/** A coding agent's request after `turns` file reads. Forty turns make about 175 KB. */
export function agentTurn(model: string, turns: number, task = 'the bug'): Buffer {
  const tools = Array.from({ length: 20 }, (_, index) => ({
    name: `Tool${index}`,
    description: 'Explains when this tool is the right one. '.repeat(40),
    input_schema: {
      type: 'object',
      properties: { path: { type: 'string', description: 'Where it acts. '.repeat(20) } },
    },
  }));
  const file = (turn: number): string =>
    Array.from(
      { length: 50 },
      (_, line) => `${line}\texport const value${turn}_${line} = read("${task}") ?? [${turn}];`,
    ).join('\n');
  // Claude Code moves it to the end on every turn, so the last request is not quite the start of this one.
  const cacheMarker = (turn: number) => turn === turns - 1 && { cache_control: { type: 'ephemeral' } };
  const history = Array.from({ length: turns }, (_, turn) => [
    {
      role: 'assistant',
      content: [
        { type: 'text', text: 'Next — the caller.' },
        { type: 'tool_use', id: `toolu_${turn}`, name: 'Tool0', input: { path: `src/${turn}.ts` } },
      ],
    },
    {
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: `toolu_${turn}`, content: file(turn), ...cacheMarker(turn) }],
    },
  ]);
  const messages = [{ role: 'user', content: `Find ${task}.` }, ...history.flat()];
  const system = 'Work carefully, and report what you saw. '.repeat(200);
  return Buffer.from(JSON.stringify({ model, messages, system, tools, max_tokens: 8000, stream: true }));
}

export const WORDS = Array.from({ length: 300 }, (_, index) => `w${index}, `);

export interface Endpoint {
  readonly url: string;
  readonly headers?: Record<string, string>;
  readonly signal?: AbortSignal;
}

/** A reply that claimed success and was not whole. A refusal or a lost connection is an ordinary error. */
export class BrokenReply extends Error {}

const agent = new http.Agent({ keepAlive: true, noDelay: true, timeout: 1000 });

/** Sends one turn, insists on the whole reply, and gives the time to its first word. */
export async function takeTurn({ url, headers, signal }: Endpoint, body: Buffer): Promise<number> {
  const start = performance.now();
  const request = http.request(`${url}/v1/messages`, { method: 'POST', agent, headers, signal }).end(body);
  request.on('error', () => undefined); // Reported by the waits below.
  const [response] = (await once(request, 'response')) as [http.IncomingMessage];
  let firstWordMs: number | undefined;
  let reply = '';
  response.setEncoding('utf8').on('data', (text: string) => {
    reply += text;
    if (firstWordMs === undefined && text.includes('w0,')) firstWordMs = performance.now() - start;
  });
  await once(response, 'end');
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}: ${reply.slice(0, 300)}`);
  const words = [...reply.matchAll(/"text_delta","text":"([^"]*)"/g)].map(([, text]) => text).join('');
  if (firstWordMs === undefined || words !== WORDS.join('') || !reply.includes('message_stop'))
    throw new BrokenReply(`a reply was not whole: ${reply.slice(0, 300)}`);
  return firstWordMs;
}
