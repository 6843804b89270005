// pi's own protocol: commands, and responses that carry their id.
import * as t from 'io-ts';
import type { Json } from '../../../ports/index.js';
import type { Program } from '../program.js';

/** `--no-approve` shuts out a repository's settings and extensions, even where the user has trusted it. */
export const RPC_MODE = ['--mode', 'rpc', '--no-approve'];

export const Model = t.intersection([
  t.type({ provider: t.string, id: t.string }),
  t.partial({ contextWindow: t.number }),
]);

const Response = t.intersection([
  t.type({ type: t.literal('response'), id: t.string, success: t.boolean }),
  t.partial({ data: t.unknown, error: t.string }),
]);

export type Ask = <A>(command: { readonly type: string; readonly message?: string }, data: t.Type<A>) => Promise<A>;

export function connectPi(program: Program, onEvent: (event: Json) => void): Ask {
  const waiting = new Map<string, (response: t.TypeOf<typeof Response>) => void>();
  program.onJson((message) => (Response.is(message) ? waiting.get(message.id)?.(message) : onEvent(message)));
  return (command, data) =>
    new Promise((resolve, reject) => {
      const id = String(waiting.size);
      waiting.set(id, (response) => {
        if (response.success && data.is(response.data)) resolve(response.data);
        else reject(new Error(`pi refused ${command.type}: ${response.error ?? 'its reply is unknown to sonata'}`));
      });
      program.send({ ...command, id });
    });
}
