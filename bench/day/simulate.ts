// One day, lived twice: through the router on fake ports, and by a router that knows the future.
import { left, right } from 'fp-ts/lib/Either.js';
import { createRouter, NO_USAGE, type CallOutcome, type Gateways } from '../../src/domain/index.js';
import { FakePorts } from '../../src/domain/testing/index.js';
import { AGENTS, Bills, CHARACTERS_A_TOKEN, MODELS, TURNS, type Turn, type World } from './world.js';

export interface Day {
  /** How long all agents together waited for replies. */
  readonly minutes: number;
  readonly usd: number;
}

const RETRY_MS = 10_000;
const CHUNK_MS = 10_000;
/** The future's router leaves a candidate that would take this much longer than the quickest. */
const WORTH_MOVING_MS = 60_000;

/** Each turn goes straight to the best-ranked candidate that will answer it in good time. */
export function foreseenDay(world: World): Day {
  const bills = new Bills();
  let waitedMs = 0;
  for (let agent = 0; agent < AGENTS; agent++)
    for (let number = 0, time = 0; number < TURNS;) {
      const turn = world.turn(agent, number);
      const times = MODELS.map((model) => {
        const { fault, firstMs, writingMs } = world.fate(model, turn, time);
        return fault ? Infinity : firstMs + writingMs;
      });
      const rank = times.findIndex((ms) => ms < Math.min(...times) + WORTH_MOVING_MS);
      const [model, ms = 1000] = [MODELS[rank], times[rank]];
      if (model) {
        bills.prompt(model, turn, time);
        bills.output(model, turn.output);
        time += turn.workMs;
        number++;
      }
      time += ms;
      waitedMs += ms;
    }
  return { minutes: waitedMs / 60_000, usd: bills.usd };
}

export async function routedDay(world: World): Promise<Day> {
  const ports = new FakePorts();
  const { clock } = ports;
  const start = clock.now();
  const bills = new Bills();
  const turns = new Map<string, Turn>();
  const names = MODELS.map(({ name }) => name);
  ports.configFiles.setMachine({
    native: { gateways: Object.fromEntries(names.map((name) => [name, { base_url: `https://${name}.example/v1` }])) },
    models: Object.fromEntries(MODELS.map(({ name, price }) => [name, { gateway: name, id: name, price }])),
    tiers: { code: { simple: names, complex: names } },
  });

  const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
    new Promise((resolve) => {
      const cancel = clock.after(ms, end);
      signal?.addEventListener('abort', end);
      function end(): void {
        cancel();
        signal?.removeEventListener('abort', end);
        resolve();
      }
    });

  const gateways: Gateways = {
    canSearch: () => false,
    async call({ target, request, signal }, emit): Promise<CallOutcome> {
      const model = MODELS.find(({ name }) => name === target.modelId);
      const turn = turns.get(request.system as string);
      if (!model || !turn) throw new Error('The router made a call that no agent asked for.');
      const { fault, waitMs, firstMs, writingMs } = world.fate(model, turn, clock.now() - start);
      const isRefused = fault !== undefined && fault !== 'empty';
      const cacheRead = isRefused ? 0 : bills.prompt(model, turn, clock.now());
      await pause(firstMs, signal);
      if (isRefused) return left({ kind: fault, message: fault, waitMs });
      const chunks = Math.ceil(writingMs / CHUNK_MS);
      for (let chunk = 0; chunk < chunks && !signal.aborted; chunk++) {
        bills.output(model, turn.output / chunks);
        emit({ type: 'text', text: 'x'.repeat((CHARACTERS_A_TOKEN * turn.output) / chunks) });
        await pause(writingMs / chunks, signal);
      }
      if (signal.aborted) return left({ kind: 'cut', message: 'cancelled' });
      const usage = { ...NO_USAGE, input: turn.prompt - cacheRead, cacheRead, output: fault ? 0 : turn.output };
      return right({ stopReason: 'end_turn', usage });
    },
  };
  // The gateways keep the bills, and the fake ledger is too slow for a day of rows.
  const done = (): Promise<ReturnType<typeof right<never, undefined>>> => Promise.resolve(right(undefined));
  const router = createRouter({
    ...ports,
    gateways,
    store: Object.assign(ports.store, { reserve: done, settle: done }),
  });

  async function isAnswered(turn: Turn): Promise<boolean> {
    const model = 'sonata-code-simple';
    const assigned = await router.assign(model, { token: 'valid', session: 'day', agent: turn.task });
    if (assigned._tag === 'Left' || !assigned.right) throw new Error('The router does not serve the tier.');
    const request = { model, system: turn.id, messages: [{ role: 'user', content: 'Go on.' }] } as const;
    const incoming = { request, bodyBytes: turn.prompt * CHARACTERS_A_TOKEN, signal: new AbortController().signal };
    return (await router.answer(assigned.right, incoming, { emit: () => undefined })).kind === 'answered';
  }

  let waitedMs = 0;
  async function work(agent: number): Promise<void> {
    for (let number = 0; number < TURNS; number++) {
      const turn = world.turn(agent, number);
      const askedAt = clock.now();
      turns.set(turn.id, turn);
      while (!(await isAnswered(turn))) await pause(RETRY_MS);
      waitedMs += clock.now() - askedAt;
      await pause(turn.workMs);
    }
  }

  let working = AGENTS;
  const day = Promise.all(Array.from({ length: AGENTS }, (_, agent) => work(agent).finally(() => working--)));
  while (working > 0) await clock.advance(600_000);
  await day;
  return { minutes: waitedMs / 60_000, usd: bills.usd };
}
