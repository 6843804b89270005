import * as t from 'io-ts';
import type { HarnessHost, Usage } from '../../../ports/index.js';
import { usageWithCacheInside } from '../../system/token-counts.js';
import type { AppServer } from './app-server.js';

const Tokens = t.intersection([
  t.type({ inputTokens: t.number, outputTokens: t.number }),
  t.partial({ cachedInputTokens: t.number, cacheWriteInputTokens: t.number, reasoningOutputTokens: t.number }),
]);

const usageOf = (tokens: t.TypeOf<typeof Tokens>): Usage =>
  usageWithCacheInside({
    input: tokens.inputTokens,
    cacheRead: tokens.cachedInputTokens,
    cacheWrite: tokens.cacheWriteInputTokens,
    output: tokens.outputTokens,
    reasoning: tokens.reasoningOutputTokens,
  });

/**
 * codex tells of a call twice. The raw event comes at once, but is experimental. The update waits for the call's tools
 * and may be repeated, so it counts only from a codex that sends no raw events.
 */
export function reportUsage(server: AppServer, host: HarnessHost): void {
  let hasRawEvents = false;
  let counted = 0;
  server.on('rawResponse/completed', t.type({ usage: Tokens }), ({ usage }) => {
    hasRawEvents = true;
    host.emit({ type: 'usage', usage: usageOf(usage) });
  });
  const Update = t.type({ tokenUsage: t.type({ last: Tokens, total: Tokens }) });
  server.on('thread/tokenUsage/updated', Update, ({ tokenUsage: { last, total } }) => {
    const sum = total.inputTokens + total.outputTokens;
    if (!hasRawEvents && sum > counted) host.emit({ type: 'usage', usage: usageOf(last) });
    // With its tools done, the next call begins.
    if (sum > counted) host.emit({ type: 'calling', calls: 1 });
    counted = sum;
  });
  server.on('turn/started', t.unknown, () => host.emit({ type: 'calling', calls: 1 }));
}
