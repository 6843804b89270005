// How each local server shows itself in its list of models, and where it tells the window that it serves.
import * as t from 'io-ts';
import { leavesServerOpen, LLAMA_SERVER, LM_STUDIO, OLLAMA, VLLM } from '../../domain/known/local-servers.js';
import type { LocalServer } from '../../ports/index.js';

type Row = Readonly<Record<string, unknown>>;

/** Calls a path beside `/v1`, with a POST if there is a body. Gives the reply, or nothing if it failed. */
export type Ask = (path: string, options?: { readonly body?: object; readonly loads?: boolean }) => Promise<unknown>;

interface Kind {
  readonly name: string;
  readonly isIt: (rows: readonly Row[], ask: Ask) => boolean | Promise<boolean>;
  readonly windowOf: (id: string, server: { rows: readonly Row[]; ask: Ask; mayLoad: boolean }) => unknown;
}

const ownedBy = (owner: string) => (rows: readonly Row[]) => rows.some(({ owned_by }) => owned_by === owner);

const Window = t.type({ n_ctx: t.number });
const Properties = t.type({ default_generation_settings: Window });

/** Both figures are those of one slot. With one model, it answers to any name. */
const llamaServer: Kind = {
  name: LLAMA_SERVER.name,
  isIt: ownedBy('llamacpp'),
  async windowOf(id, { rows, ask, mayLoad }) {
    const meta = rows.find((row) => row.id === id)?.meta;
    if (Window.is(meta)) return meta.n_ctx;
    const properties = await ask(`/props?model=${encodeURIComponent(id)}&autoload=${mayLoad}`, { loads: mayLoad });
    return Properties.is(properties) ? properties.default_generation_settings.n_ctx : undefined;
  },
};

const Running = t.type({ models: t.array(t.type({ name: t.string, context_length: t.unknown })) });
const withoutDefaultTag = (id: string): string => id.toLowerCase().replace(/:latest$/, '');

/** Only a loaded model has a window. The one in `/api/show` is what it was trained with. */
const ollama: Kind = {
  name: OLLAMA.name,
  // A model's owner is its namespace, which may be anyone's, but each has a tag.
  isIt: async (rows, ask) =>
    rows.length > 0 && rows.every(({ id }) => String(id).includes(':')) && Running.is(await ask('/api/ps')),
  async windowOf(id, { ask, mayLoad }) {
    // With no prompt this only loads the model, anew if another client had asked for a window of its own.
    if (mayLoad) await ask('/api/generate', { body: { model: id, stream: false }, loads: true });
    const running = await ask('/api/ps');
    if (!Running.is(running)) return undefined;
    return running.models.find(({ name }) => withoutDefaultTag(name) === withoutDefaultTag(id))?.context_length;
  },
};

const vllm: Kind = {
  name: VLLM.name,
  isIt: ownedBy('vllm'),
  windowOf(id, { rows }) {
    const row = rows.find((each) => each.id === id);
    // A LoRA adapter has the window of the model under it.
    return row?.max_model_len ?? rows.find((each) => each.id === row?.parent)?.max_model_len;
  },
};

const Instance = t.type({ id: t.string, config: t.type({ context_length: t.number }) });
const Library = t.type({ models: t.array(t.type({ key: t.string, loaded_instances: t.array(Instance) })) });

/** A model is never loaded here: one that is loaded by request stays in memory until the user unloads it. */
const lmStudio: Kind = {
  name: LM_STUDIO.name,
  isIt: ownedBy('organization_owner'),
  async windowOf(id, { ask }) {
    const library = await ask('/api/v1/models');
    if (!Library.is(library)) return undefined;
    const named = library.models.flatMap((model) => model.loaded_instances).find((instance) => instance.id === id);
    return (named ?? library.models.find(({ key }) => key === id)?.loaded_instances[0])?.config.context_length;
  },
};

const KINDS = [llamaServer, vllm, lmStudio, ollama];

async function kindOf(rows: readonly Row[], ask: Ask): Promise<Kind | undefined> {
  for (const kind of KINDS) if (await kind.isIt(rows, ask)) return kind;
  return undefined;
}

/** The server that gave this list, if it is a local one. The gateway's `provider` line has the last word. */
export async function localServerOf(
  provider: string | undefined,
  rows: readonly Row[],
  ask: Ask,
): Promise<LocalServer | undefined> {
  const kind = leavesServerOpen(provider) ? await kindOf(rows, ask) : KINDS.find(({ name }) => name === provider);
  return (
    kind && {
      provider: kind.name,
      async windowOf(id, { mayLoad }) {
        const window: unknown = await kind.windowOf(id, { rows, ask, mayLoad });
        return Number.isSafeInteger(window) && Number(window) > 0 ? Number(window) : undefined;
      },
    }
  );
}
