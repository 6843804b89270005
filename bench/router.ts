// The router against bare-relay.mjs. A chat gateway on loopback answers each turn in 300 chunks. No request is sent
// twice: each agent reads files of its own for 40 turns, and passes 175 KB halfway, or 2 MB for the tenfold request.
// CPU is the median of three rounds of 16 new agents, and memory is the resident size after them. First token is the
// median for one agent at a time. Start-up is the median of seven starts, until the port accepts.
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { chat } from '../test/support/replies.js';
import { configure, routerHeaders } from '../test/support/routed.js';
import { BIN, freePort, ROOT, type Sandbox } from '../test/support/sandbox.js';
import { pause, sse, streams } from '../test/support/scripted-gateway.js';
import { cpuMs, median, medians, residentMb, type Figure } from './measure.js';
import { agentTurn, takeTurn, WORDS, type Endpoint } from './workload.js';

const AGENTS = 16;
const TURNS_EACH = 40;
const USUAL_TURN = 40;
const TENFOLD_TURN = 550;
const ROUNDS = 3;
const STARTS = 7;
const BYTES_PER_TOKEN = 4;

const accepts = (port: number): Promise<boolean> => {
  const socket = net.connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
};

/** Starts a server several times, and leaves the last one running. */
async function launch(box: Sandbox, args: string[], port: number): Promise<{ pid: number; readyMs: number }> {
  const times: number[] = [];
  for (;;) {
    const start = performance.now();
    const { child, closed } = box.spawn(process.execPath, args);
    while (!(await accepts(port))) await sleep(2);
    if (times.push(performance.now() - start) === STARTS) {
      // A server that dies says why here. Its client sees only a lost connection.
      child.stderr.pipe(process.stderr);
      return { pid: child.pid ?? 0, readyMs: median(times) };
    }
    await sleep(300);
    child.kill();
    await closed;
  }
}

type Subject = Endpoint & { readonly pid: number };

let agentsStarted = 0;

/** Each call takes an agent's next turn. After `TURNS_EACH`, about `usualTurn`, a new agent with other files takes over. */
function growingAgent(subject: Subject, model: string, usualTurn: number): () => Promise<number> {
  let [agent, taken] = ['', 0];
  return () => {
    const step = taken++ % TURNS_EACH;
    if (step === 0) agent = `agent${agentsStarted++}`;
    const ids = { 'x-claude-code-session-id': 'session', 'x-claude-code-agent-id': agent };
    const body = agentTurn(model, usualTurn - TURNS_EACH / 2 + step, agent);
    return takeTurn({ ...subject, headers: { ...subject.headers, ...ids } }, body);
  };
}

async function cpuPerTurn(subject: Subject, model: string): Promise<number> {
  const before = cpuMs(subject.pid);
  const work = async (): Promise<void> => {
    const nextTurn = growingAgent(subject, model, USUAL_TURN);
    for (let turn = 0; turn < TURNS_EACH; turn++) await nextTurn();
  };
  await Promise.all(Array.from({ length: AGENTS }, work));
  return (cpuMs(subject.pid) - before) / (AGENTS * TURNS_EACH);
}

/** The router, with prices, a cap and the ledger on, against a bare relay. */
export async function routerFigures(box: Sandbox): Promise<Figure[]> {
  const model = { window: 900_000, model: 'price = { input = 1, output = 2 }' };
  const { first, port, url } = await configure(box, { first: model }, '[budget]\ndaily_usd = 1000');
  const [opening, ...rest] = WORDS.map((word) => sse(chat.text(word)));
  first.script((response: unknown, { raw }: { raw: Buffer }) => {
    first.requests.length = 0;
    // Like a real gateway it counts the prompt. Without a count, replies near a usual window are held.
    const usage = { prompt_tokens: Math.ceil(raw.length / BYTES_PER_TOKEN) };
    return streams(opening, pause(5), rest, chat.finish('stop', usage))(response);
  });

  const relayPort = await freePort();
  const relayArgs = [`${ROOT}/bench/bare-relay.mjs`, String(relayPort), `${first.url}/v1/chat/completions`];
  const relay = { ...(await launch(box, relayArgs, relayPort)), url: `http://127.0.0.1:${relayPort}` };
  const sonata = { ...(await launch(box, [BIN, 'serve'], port)), url, headers: routerHeaders(box) };
  const [live, held] = ['first', 'sonata-code-simple'];
  for (const subject of [sonata, relay]) await cpuPerTurn(subject, live);

  const [cpu = 0, relayCpu, heldCpu = 0] = await medians(
    ROUNDS,
    () => cpuPerTurn(sonata, live),
    () => cpuPerTurn(relay, live),
    () => cpuPerTurn(sonata, held),
  );
  const memory = { value: residentMb(sonata.pid), baseline: residentMb(relay.pid) };
  const firstToken = async (usualTurn: number, rounds: number) => {
    const [value = 0, baseline] = await medians(
      rounds,
      growingAgent(sonata, live, usualTurn),
      growingAgent(relay, live, usualTurn),
    );
    return { value, baseline };
  };
  return [
    { name: 'CPU per turn', unit: 'ms', value: cpu, baseline: relayCpu, target: 1.3 },
    { name: 'First token', unit: 'ms', ...(await firstToken(USUAL_TURN, 200)), target: 1.3 },
    { name: 'First token, tenfold request', unit: 'ms', ...(await firstToken(TENFOLD_TURN, 40)), target: 1 },
    { name: 'Memory', unit: 'MB', ...memory, target: 1.4 },
    { name: 'Ready to serve', unit: 'ms', value: sonata.readyMs, baseline: relay.readyMs, target: 3 },
    { name: 'CPU per held reply, against a live one', unit: 'ms', value: heldCpu, baseline: cpu, target: 1 },
  ];
}
