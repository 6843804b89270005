import type { Scope } from '../../ports/index.js';
import { alternatives, formatKeyPath, MOST_HINTS, quote, type KeyPath, type Report } from './problem.js';

/** What a file declares by name. `null` stands for a table or an entry that is already refused. */
export type Declared<A> = ReadonlyMap<string, A | null> | null | undefined;

/** What the rules that span keys share while they read one file. */
export interface Reading {
  readonly scope: Scope;
  readonly report: Report;
  /** Refuses the mention at `path` unless `name` is declared under the table `home`. */
  readonly requireDeclared: (path: KeyPath, name: string, declared: Declared<unknown>, home: KeyPath) => void;
}

export function startReading(scope: Scope, report: Report): Reading {
  let hints = 0;
  return {
    scope,
    report,
    requireDeclared(path, name, declared, home) {
      if (declared === null || declared?.has(name)) return;
      const hint = hints++ < MOST_HINTS ? alternatives(name, declared?.keys() ?? []) : '';
      report(path, `${quote(name)} is not declared.${hint} Correct it, or add [${formatKeyPath([...home, name])}].`);
    },
  };
}

/** Resolves each usable entry, and leaves out those that resolve to nothing. */
export function resolveEach<A, B>(
  declared: Declared<A>,
  resolve: (name: string, written: A) => B | undefined,
): Map<string, B> {
  const resolved = new Map<string, B>();
  for (const [name, written] of declared ?? []) {
    const entry = written === null ? undefined : resolve(name, written);
    if (entry !== undefined) resolved.set(name, entry);
  }
  return resolved;
}
