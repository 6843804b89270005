import * as t from 'io-ts';
import type { Role, Tier } from '../ports/index.js';
import { parseJson } from './json.js';

/** Marks the requests of a run on the claude harness, so that the router records them under that run. */
export const RUN_HEADER = 'x-sonata-run';

export interface RunLink {
  readonly run: string;
  readonly role: Role;
  readonly tier?: Tier;
  /** The session that started the run, and its agent. */
  readonly session?: string;
  readonly parentAgent?: string;
}

const Link = t.intersection([
  t.type({ run: t.string, role: t.keyof({ code: null, review: null, explore: null, plan: null }) }),
  t.partial({ tier: t.keyof({ simple: null, normal: null, complex: null }), session: t.string, parentAgent: t.string }),
]);

export const formatRunLink = (link: RunLink): string => encodeURIComponent(JSON.stringify(link));

/** Takes the header's value once it is percent-decoded. */
export function parseRunLink(text: string | undefined): RunLink | undefined {
  const link = text === undefined ? undefined : parseJson(text);
  return Link.is(link) ? link : undefined;
}
