import type { Config } from '../../ports/index.js';
import { shellWord } from '../config/shell-word.js';
import { describeCause, isTransient } from './causes.js';
import type { CandidateList } from './model-name.js';
import { isWorthRetrying, type Refusal } from './refusal.js';
import type { Cause } from './routes.js';
import { overflowMessage } from './window.js';

function sentenceOf({ candidate, kind, message, status, isCooling, backAt }: Cause): string {
  const notes = [
    isCooling && 'cooling',
    describeCause(kind),
    status !== undefined && status >= 300 && `HTTP ${status}`,
    backAt !== undefined && `until ${new Date(backAt).toISOString().slice(0, 19)}Z`,
  ];
  return `- ${candidate} (${notes.filter(Boolean).join(', ')}): ${message}`;
}

function dispatchHint({ role, tier, candidates, alias }: CandidateList, { models }: Config): string[] {
  if (!candidates.some(({ key }) => models.get(key)?.harness)) return [];
  const choice = role ? `--tier ${role}-${tier ?? 'complex'}` : `--model ${shellWord(alias)}`;
  return [`To run the task in a harness instead: sonata dispatch ${choice} --task-file <file>`];
}

function retryIn({ kind, backAt }: Cause, now: number): number {
  if (backAt !== undefined) return Math.max(0, backAt - now);
  return kind === 'quota' ? Infinity : 0;
}

export interface NoAnswer {
  readonly lineup: CandidateList;
  readonly config: Config;
  readonly causes: readonly Cause[];
  /** The conversation's estimated size. */
  readonly tokens: number;
  readonly now: number;
}

/** What the client is told when no candidate answered. */
export function refusalFor({ lineup: candidateList, config, causes, tokens, now }: NoAnswer): Refusal {
  const explain = (listed: readonly Cause[], ...more: string[]): string =>
    [`No model of ${candidateList.alias} could answer.`, ...new Set(listed.map(sentenceOf)), ...more].join('\n');
  const having = (kind: Cause['kind']): Cause[] => causes.filter((cause) => cause.kind === kind);
  const transient = causes.filter(({ kind }) => isTransient(kind));
  const retryInMs = Math.min(...transient.map((cause) => retryIn(cause, now)));
  const overloaded: Refusal = {
    kind: 'overloaded',
    message: explain(causes, ...dispatchHint(candidateList, config)),
    retryInMs,
  };

  // Compacting loses detail for good, so it waits while a model that holds the conversation may come back.
  const overflows = having('overflow');
  if (overflows.length > 0 && !isWorthRetrying(overloaded)) {
    const sizes = overflows.flatMap(({ overflow }) => overflow ?? []).sort((a, b) => b.limit - a.limit);
    const largest = sizes[0] ?? { tokens, limit: Math.floor(tokens * 0.9) };
    // A server that answered has cut the prompt, and the cause says how to raise its window.
    const cuts = overflows.filter(({ status }) => status === 200).map(sentenceOf);
    return { kind: 'bad-request', message: [overflowMessage(largest.tokens, largest.limit), ...cuts].join('\n') };
  }
  if (transient.length > 0) return overloaded;
  if (having('cap').length > 0) return { kind: 'cap', message: explain(causes) };

  const asked = causes.filter(({ kind }) => kind !== 'harness-only' && kind !== 'no-images');
  const [first, ...others] = having('bad-request');
  if (first && others.length + 1 === asked.length) {
    // Claude Code recovers from some 400s by their wording, so a lone one goes back as it came.
    const isUnanimous = others.every(({ message }) => message === first.message);
    return { kind: 'bad-request', message: isUnanimous ? first.message : explain(causes) };
  }
  return { kind: 'forbidden', message: overloaded.message };
}
