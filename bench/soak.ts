// 64 agents work on a tier of three gateways. Each gateway cuts, stalls or refuses a third of its calls, and keeps its
// own bill. The router is ended four times early on, and meets the troubles of disruptions.ts throughout. So most
// requests are refused, given up or lost, and the ledger differs from the bills by its estimates for calls that broke
// off.
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { chat } from '../test/support/replies.js';
import { asAgent, configure, routerHeaders } from '../test/support/routed.js';
import type { Sandbox } from '../test/support/sandbox.js';
import { cut, hang, pause, refuses, sse, streams } from '../test/support/scripted-gateway.js';
import { DisruptedRouter } from './disruptions.js';
import { median, residentMb, type Figure } from './measure.js';
import { agentTurn, BrokenReply, takeTurn, WORDS } from './workload.js';

const AGENTS = 64;
const DURATION_MS = Number(process.env.SOAK_SECONDS ?? 300) * 1000;
/** The shares of the run at which the router is ended. Memory is watched in the long life that follows. */
const ENDS = [
  [0.08, 'SIGKILL'],
  [0.14, 'SIGHUP'],
  [0.22, 'SIGTERM'],
  [0.3, 'SIGKILL'],
] as const;
const CALM_MS = DURATION_MS / 50;
/** The router waits ten minutes for a stalled gateway, so it is the agent that gives up. */
const PATIENCE_MS = 10_000;

const PRICED = { model: 'price = { input = 1, cached_input = 0.1, output = 2 }' };
const [FRESH, CACHED, OUTPUT] = [5000, 43_000, 500];
/** What a gateway bills, in billionths of a dollar, for a call that got so far through its reply. */
const billFor = (share: number): number => FRESH * 1000 + CACHED * 100 + share * OUTPUT * 2000;

const frames = WORDS.map((word) => sse(chat.text(word)));
const [opening, closing] = [frames.slice(0, 150).join(''), frames.slice(150).join('')];
const finish = chat.finish('stop', {
  prompt_tokens: FRESH + CACHED,
  completion_tokens: OUTPUT,
  prompt_tokens_details: { cached_tokens: CACHED },
});
const WHOLE = { reply: streams(opening, pause(200), closing, finish), bill: billFor(1) };
const FAILURES = [
  { reply: streams(opening, cut), bill: billFor(0.5) },
  { reply: streams(opening, hang), bill: billFor(0.5) },
  { reply: refuses(503, 'overloaded', { 'retry-after-ms': '50' }), bill: 0 },
];

interface Witnessed {
  readonly answered: readonly string[];
  /** The requests that were under way when the router was killed. */
  readonly killed: ReadonlySet<string>;
  readonly billed: number;
}

const none = (name: string, value: number): Figure => ({ name: `Soak: ${name}`, unit: '', value, target: 0 });

function audit(box: Sandbox, { answered, killed, billed }: Witnessed): Figure[] {
  const ledger = new Database(`${box.state}/ledger.db`, { readonly: true });
  const column = <A>(sql: string): A[] => ledger.prepare(sql).pluck().all() as A[];
  const number = (sql: string): number => column<number>(sql)[0] ?? NaN;
  const exact = new Set(column(`select agent from attempts where outcome = 'answered' and priced = ${WHOLE.bill}`));
  const dead = column<string>("select agent from attempts where outcome = 'orphaned'");
  const total = number('select sum(priced) from attempts');
  const metered = number("select sum(spent) from balances where account like 'day %'");
  console.error(`The ledger has $${total / 1e9} with ${dead.length} dead calls. The gateways billed $${billed / 1e9}.`);
  const figures = [
    none('answered but not in the ledger at its cost', answered.filter((id) => !exact.has(id)).length),
    none('recorded twice', number('select count(*) - count(distinct id) from attempts')),
    none('charged as dead though the router lived', dead.filter((id) => !killed.has(id)).length),
    none('reservations left standing', number('select count(*) from pending')),
    none("the cap's meter against the rows", Math.abs(metered - total)),
    {
      name: "Soak: the ledger's total, off the gateways'",
      unit: '%',
      value: Math.abs(total / billed - 1) * 100,
      target: 5,
    },
  ];
  ledger.close();
  return figures;
}

export async function soakFigures(box: Sandbox): Promise<Figure[]> {
  const setup = await configure(box, { first: PRICED, second: PRICED, third: PRICED }, '[budget]\ndaily_usd = 100000');
  let billed = 0;
  for (const gateway of [setup.first, setup.second, setup.third]) {
    let calls = 0;
    gateway.script((response: unknown) => {
      gateway.requests.length = 0;
      const { reply, bill } = ++calls % 3 === 0 ? (FAILURES[(calls / 3) % 3] ?? WHOLE) : WHOLE;
      billed += bill;
      return reply(response);
    });
  }
  const router = new DisruptedRouter(box);
  await router.start();
  const [headers, body] = [routerHeaders(box), agentTurn('sonata-code-simple', 40)];
  const start = Date.now();
  const progress = (): number => (Date.now() - start) / DURATION_MS;

  const answered: string[] = [];
  const [underWay, killed] = [new Set<string>(), new Set<string>()];
  let [sent, broken, ended] = [0, 0, 0];
  async function agent(): Promise<void> {
    while (progress() < 1) {
      // An id for each request, by which its row is found.
      const id = `agent-${++sent}`;
      const endpoint = {
        url: setup.url,
        headers: { ...headers, ...asAgent(id) },
        signal: AbortSignal.timeout(PATIENCE_MS),
      };
      underWay.add(id);
      await takeTurn(endpoint, body).then(
        () => answered.push(id),
        (error: unknown) => {
          if (String(error).includes('HTTP 4')) ended++;
          return error instanceof BrokenReply ? broken++ : sleep(500);
        },
      );
      underWay.delete(id);
    }
  }
  const memory: (readonly [share: number, mb: number])[] = [];
  async function saboteur(): Promise<void> {
    const ends = [...ENDS];
    for (let turn = 0; progress() < 1;) {
      for (let calm = 0; calm < CALM_MS; calm += 500) {
        await sleep(500);
        memory.push([progress(), residentMb(router.pid)]);
      }
      const [, signal] = (progress() >= (ends[0]?.[0] ?? Infinity) && ends.shift()) || [];
      if (signal) {
        await router.end(signal);
        if (signal === 'SIGKILL') for (const id of underWay) killed.add(id);
        await router.start();
      } else await router.disruptions[turn++ % router.disruptions.length]?.();
    }
  }
  await Promise.all([saboteur(), ...Array.from({ length: AGENTS }, agent)]);
  await router.end('SIGTERM');

  const memoryBetween = (from: number, to: number): number =>
    median(memory.filter(([share]) => share >= from && share < to).map(([, mb]) => mb));
  console.error(`${answered.length} of ${sent} requests were answered.`);
  if (answered.length < AGENTS) throw new Error('too few requests were answered to tell anything');
  return [
    none('broken replies', broken),
    none('refusals that end an agent', ended),
    ...audit(box, { answered, killed, billed }),
    {
      name: 'Soak: memory in the last minute, against the third',
      unit: 'MB',
      value: memoryBetween(0.8, 1),
      baseline: memoryBetween(0.4, 0.6),
      target: 1.15,
    },
  ];
}
