import type { QuirkRow } from './quirks.js';

/** A program that users run themselves, at any address. Its window is what it was started with, not the model's own. */
export interface LocalServerRow {
  /** What a gateway's `provider` line calls it. */
  readonly name: string;
  readonly title: string;
  /** How to have it serve a window of so many tokens, as a sentence. */
  readonly raise: (tokens: number) => string;
  readonly quirks?: readonly QuirkRow[];
}

/** Claude Code's own prompt fills much of a smaller window. */
export const AGENT_WINDOW = 64_000;

export const LLAMA_SERVER: LocalServerRow = {
  name: 'llama-server',
  title: 'llama-server',
  raise: (tokens) => `Start llama-server with \`--ctx-size ${tokens}\`, times the number of any \`--parallel\`.`,
  quirks: [[{}, { needsTemplateEffort: true }]],
};

export const OLLAMA: LocalServerRow = {
  name: 'ollama',
  title: 'Ollama',
  raise: (tokens) =>
    `Restart Ollama with \`OLLAMA_CONTEXT_LENGTH=${tokens}\`, or raise the context length in its app. A \`num_ctx\` in the Modelfile wins over both.`,
};

export const VLLM: LocalServerRow = {
  name: 'vllm',
  title: 'vLLM',
  raise: (tokens) => `Start vLLM with \`--max-model-len ${tokens}\`.`,
};

export const LM_STUDIO: LocalServerRow = {
  name: 'lmstudio',
  title: 'LM Studio',
  raise: (tokens) =>
    `Load the model in LM Studio with \`lms load --context-length ${tokens}\`, in place of any loaded copy.`,
};

export const LOCAL_SERVERS = [LLAMA_SERVER, OLLAMA, VLLM, LM_STUDIO];

export const localServerNamed = (provider: string | undefined): LocalServerRow | undefined =>
  LOCAL_SERVERS.find(({ name }) => name === provider);

/** People write `openai` for anything that speaks its dialect, so that says no more of a gateway than no line does. */
export const leavesServerOpen = (provider: string | undefined): boolean => !provider || provider === 'openai';
