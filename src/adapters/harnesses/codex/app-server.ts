// The connection to `codex app-server`: JSON-RPC, a message a line.
import * as t from 'io-ts';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import type { HarnessTask } from '../../../ports/index.js';
import { messageOf } from '../../../ports/problem.js';
import type { Launch, Program } from '../program.js';

/** `features` are switched off. As settings, and not as flags, the names that a release lacks are ignored. */
export const appServerIn = (folder: string, env: HarnessTask['env'], features: readonly string[]): Launch => ({
  command: 'codex',
  args: ['app-server', ...features.flatMap((feature) => ['-c', `features.${feature}=false`])],
  cwd: folder,
  env: { ...env, CODEX_SQLITE_HOME: folder },
});

export const Text = t.union([t.string, t.null]);

const UserConfig = t.partial({
  model: Text,
  model_provider: Text,
  openai_base_url: Text,
  model_providers: t.union([t.record(t.string, t.partial({ env_key: Text })), t.null]),
  mcp_servers: t.union([t.UnknownRecord, t.null]),
});
export type UserConfig = t.TypeOf<typeof UserConfig> & { readonly codexHome: string };

export class AppServer {
  readonly #rpc: JSONRPCServerAndClient;

  /** A request that has no handler is answered with an error, which codex takes as a refusal. */
  constructor(program: Program, onMessage: () => void = () => undefined) {
    const quiet = { errorListener: () => undefined };
    const client = new JSONRPCClient((message: object) => program.send(message));
    this.#rpc = new JSONRPCServerAndClient(new JSONRPCServer(quiet), client, quiet);
    program.onJson((message) => {
      onMessage();
      // codex leaves the `jsonrpc` member out.
      if (t.UnknownRecord.is(message)) this.#rpc.receiveAndSend({ ...message, jsonrpc: '2.0' }).catch(() => undefined);
    });
  }

  on<A>(method: string, params: t.Type<A>, handle: (params: A) => unknown): void {
    this.#rpc.addMethod(method, (given: unknown) => {
      if (!params.is(given)) throw new Error(`sonata cannot read ${method}`);
      return handle(given);
    });
  }

  async request<A>(method: string, params: object, reply: t.Type<A>): Promise<A> {
    const result: unknown = await this.#rpc.request(method, params).then(undefined, (error: unknown) => {
      throw new Error(`codex refused ${method}: ${messageOf(error)}`);
    });
    if (reply.is(result)) return result;
    throw new Error(`codex's reply to ${method} is not one that sonata knows. Run \`sonata doctor\`.`);
  }

  /** Shakes hands, and gives the config that holds outside any repository. */
  async open(): Promise<UserConfig> {
    const hello = { clientInfo: { name: 'sonata', version: '1' }, capabilities: { experimentalApi: true } };
    const { codexHome } = await this.request('initialize', hello, t.type({ codexHome: t.string }));
    this.#rpc.notify('initialized', undefined);
    const { config } = await this.request('config/read', {}, t.type({ config: UserConfig }));
    return { ...config, codexHome };
  }
}
