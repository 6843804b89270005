import { left } from 'fp-ts/lib/Either.js';
import type { DialectName, Gateways, Needs } from '../../ports/index.js';
import type { Dialect } from './dialect.js';
import { exchange } from './exchange.js';
import { quirksOf } from './quirks.js';

const LOADERS: Record<DialectName, () => Promise<{ dialect: Dialect }>> = {
  chat: () => import('./chat/index.js'),
  anthropic: () => import('./anthropic/index.js'),
  responses: () => import('./responses/index.js'),
  gemini: () => import('./gemini/index.js'),
};

export function createGateways(ports: Needs<'http' | 'clock'>): Gateways {
  const loaded: Partial<Record<DialectName, Dialect>> = {};
  return {
    async call(call, emit) {
      const name = call.target.dialect;
      const dialect = (loaded[name] ??= (await LOADERS[name]().catch(() => undefined))?.dialect);
      // An upgrade replaces the files of a router that is still running.
      if (!dialect)
        return left({ kind: 'unreachable', message: `cannot load the ${name} dialect: run \`sonata restart\`` });
      return exchange(ports, dialect, call, emit);
    },
    canSearch: (target) => quirksOf(target).searches,
  };
}
