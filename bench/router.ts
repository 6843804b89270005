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
const TURNS_EACH = 20;
const ROUNDS = 3;
const STARTS = 7;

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
    if (times.push(performance.now() - start) === STARTS) return { pid: child.pid ?? 0, readyMs: median(times) };
    await sleep(300);
    child.kill();
    await closed;
  }
}

type Subject = Endpoint & { readonly pid: number };

async function cpuPerTurn(subject: Subject, body: Buffer): Promise<number> {
  const before = cpuMs(subject.pid);
  const agent = async (): Promise<void> => {
    for (let turn = 0; turn < TURNS_EACH; turn++) await takeTurn(subject, body);
  };
  await Promise.all(Array.from({ length: AGENTS }, agent));
  return (cpuMs(subject.pid) - before) / (AGENTS * TURNS_EACH);
}

/** The router, with prices, a cap and the ledger on, against a bare relay. */
export async function routerFigures(box: Sandbox): Promise<Figure[]> {
  const model = { window: 900_000, model: 'price = { input = 1, output = 2 }' };
  const { first, port, url } = await configure(box, { first: model }, '[budget]\ndaily_usd = 1000');
  const [opening, ...rest] = WORDS.map((word) => sse(chat.text(word)));
  const reply = streams(opening, pause(5), rest, chat.finish());
  first.script((response: unknown) => ((first.requests.length = 0), reply(response)));

  const relayPort = await freePort();
  const relayArgs = [`${ROOT}/bench/bare-relay.mjs`, String(relayPort), `${first.url}/v1/chat/completions`];
  const relay = { ...(await launch(box, relayArgs, relayPort)), url: `http://127.0.0.1:${relayPort}` };
  const sonata = { ...(await launch(box, [BIN, 'serve'], port)), url, headers: routerHeaders(box) };
  const [usual, held, tenfold] = [agentTurn('first', 40), agentTurn('sonata-code-simple', 40), agentTurn('first', 550)];
  for (const subject of [sonata, relay]) await cpuPerTurn(subject, usual);

  const [cpu = 0, relayCpu, heldCpu = 0] = await medians(
    ROUNDS,
    () => cpuPerTurn(sonata, usual),
    () => cpuPerTurn(relay, usual),
    () => cpuPerTurn(sonata, held),
  );
  const memory = { value: residentMb(sonata.pid), baseline: residentMb(relay.pid) };
  const firstToken = async (body: Buffer, rounds: number) => {
    const [value = 0, baseline] = await medians(
      rounds,
      () => takeTurn(sonata, body),
      () => takeTurn(relay, body),
    );
    return { value, baseline };
  };
  return [
    { name: 'CPU per turn', unit: 'ms', value: cpu, baseline: relayCpu, target: 1.75 },
    { name: 'First token', unit: 'ms', ...(await firstToken(usual, 200)), target: 1.75 },
    { name: 'First token, tenfold request', unit: 'ms', ...(await firstToken(tenfold, 50)), target: 1.75 },
    { name: 'Memory', unit: 'MB', ...memory, target: 1.5 },
    { name: 'Ready to serve', unit: 'ms', value: sonata.readyMs, baseline: relay.readyMs, target: 3 },
    { name: 'CPU per held reply, against a live one', unit: 'ms', value: heldCpu, baseline: cpu, target: 1 },
  ];
}
