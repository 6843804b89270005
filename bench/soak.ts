import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { chat } from '../test/support/replies.js';
import { asAgent, configure, routerHeaders, serve } from '../test/support/routed.js';
import type { Sandbox } from '../test/support/sandbox.js';
import { cut, hang, pause, refuses, sse, streams } from '../test/support/scripted-gateway.js';
import { median, residentMb, type Figure } from './measure.js';
import { agentTurn, BrokenReply, takeTurn, WORDS } from './workload.js';

const AGENTS = 64;
const DURATION_MS = 300_000;
/** The shares of the run at which the router is killed. Memory is watched in the long life that follows. */
const KILLS = [0.15, 0.3];
/** The router waits ten minutes for a stalled gateway, so it is the agent that gives up. */
const PATIENCE_MS = 10_000;

const frames = WORDS.map((word) => sse(chat.text(word)));
const [opening, closing] = [frames.slice(0, 150).join(''), frames.slice(150).join('')];
const WHOLE = streams(opening, pause(200), closing, chat.finish());
const FAULTS = [streams(opening, cut), streams(opening, hang), refuses(503, 'overloaded', { 'retry-after-ms': '50' })];

export async function soakFigures(box: Sandbox): Promise<Figure[]> {
  const priced = { model: 'price = { input = 1, output = 2 }' };
  const setup = await configure(box, { first: priced, second: priced, third: priced }, '[budget]\ndaily_usd = 100000');
  for (const gateway of [setup.first, setup.second, setup.third]) {
    let calls = 0;
    gateway.script((response: unknown) => {
      gateway.requests.length = 0;
      return (++calls % 3 === 0 ? (FAULTS[(calls / 3) % 3] ?? WHOLE) : WHOLE)(response);
    });
  }
  let router = await serve(box);
  const [headers, body] = [routerHeaders(box), agentTurn('sonata-code-simple', 40)];
  const start = Date.now();
  const progress = (): number => (Date.now() - start) / DURATION_MS;

  const answered: string[] = [];
  let [sent, broken] = [0, 0];
  async function agent(): Promise<void> {
    while (progress() < 1) {
      // An id for each request, by which its row is found.
      const id = `agent-${++sent}`;
      const endpoint = {
        url: setup.url,
        headers: { ...headers, ...asAgent(id) },
        signal: AbortSignal.timeout(PATIENCE_MS),
      };
      await takeTurn(endpoint, body).then(
        () => answered.push(id),
        (error: unknown) => (error instanceof BrokenReply ? broken++ : sleep(500)),
      );
    }
  }
  const memory: (readonly [share: number, mb: number])[] = [];
  async function saboteur(): Promise<void> {
    for (const kills = [...KILLS]; progress() < 1; await sleep(500)) {
      memory.push([progress(), residentMb(router.child.pid)]);
      if (progress() < (kills[0] ?? Infinity)) continue;
      kills.shift();
      await router.crash();
      router = await serve(box);
    }
  }
  await Promise.all([saboteur(), ...Array.from({ length: AGENTS }, agent)]);

  const ledger = new Database(`${box.state}/ledger.db`, { readonly: true });
  const recorded = new Set(ledger.prepare("select agent from attempts where outcome = 'answered'").pluck().all());
  ledger.close();
  const memoryBetween = (from: number, to: number): number =>
    median(memory.filter(([share]) => share >= from && share < to).map(([, mb]) => mb));
  console.error(`${answered.length} of ${sent} requests were answered.`);
  if (answered.length < AGENTS) throw new Error('too few requests were answered to tell anything');
  return [
    { name: 'Soak: broken replies', unit: '', value: broken, target: 0 },
    {
      name: 'Soak: answered but not in the ledger',
      unit: '',
      value: answered.filter((id) => !recorded.has(id)).length,
      target: 0,
    },
    {
      name: 'Soak: memory in the last minute, against the third',
      unit: 'MB',
      value: memoryBetween(0.8, 1),
      baseline: memoryBetween(0.4, 0.6),
      target: 1.15,
    },
  ];
}
