import type { IncomingHttpHeaders } from 'node:http';
import * as t from 'io-ts';
import { PROJECT_HEADER, RUN_HEADER, TOKEN_HEADER } from '../../app/client/client-env.js';
import type { ClaudeCredential } from '../../domain/config/keyring.js';
import { isRoleName } from '../../domain/config/agent-name.js';
import type { Caller, RunLink } from '../../domain/routing/context.js';
import type { Credentials } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const LONGEST_ID = 200;

/** A web page can reach loopback, by a form or by rebinding a name of its own, but cannot hide where it is from. */
export const isLocal = ({ host = '', origin }: IncomingHttpHeaders): boolean =>
  LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`);

export function headerOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  const value = headers[name];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export const clientId = (headers: IncomingHttpHeaders, name: string): string | undefined =>
  headerOf(headers, `x-claude-code-${name}-id`)?.slice(0, LONGEST_ID);

export async function checkToken(credentials: Credentials, headers: IncomingHttpHeaders): Promise<Caller['token']> {
  const given = headerOf(headers, TOKEN_HEADER);
  if (given === undefined) return 'absent';
  const token = await credentials.routerToken();
  if (token._tag === 'Left') return 'wrong';
  const { timingSafeEqual } = process.getBuiltinModule('node:crypto');
  const [theirs, ours] = [Buffer.from(given), Buffer.from(token.right)];
  return theirs.length === ours.length && timingSafeEqual(theirs, ours) ? 'valid' : 'wrong';
}

function percentDecoded(text: string | undefined): string | undefined {
  try {
    return text && decodeURIComponent(text);
  } catch {
    // Written by hand, with a bare percent sign.
    return text;
  }
}

const CLAUDE_HEADERS = ['x-api-key', 'authorization', 'user-agent', 'x-app', 'x-claude-code-session-id'];

function claudeCredentialIn(all: IncomingHttpHeaders): ClaudeCredential | undefined {
  const secret = [headerOf(all, 'x-api-key'), headerOf(all, 'authorization')?.replace(/^bearer\b */i, '')]
    .filter(Boolean)
    .join(' ');
  if (!secret) return undefined;
  const headers: Record<string, string> = {};
  for (const name of CLAUDE_HEADERS) {
    const value = headerOf(all, name);
    if (value) headers[name] = value;
  }
  // The client sends a plan's login as a bearer token with this beta, and an API key or a gateway's token without.
  const isLogin = /\boauth-\d/.test(headerOf(all, 'anthropic-beta') ?? '') || secret.startsWith('sk-ant-oat');
  return { secret, headers, isSubscription: isLogin && !headers['x-api-key'] };
}

export async function callerOf(credentials: Credentials, headers: IncomingHttpHeaders): Promise<Caller> {
  const token = await checkToken(credentials, headers);
  const directory = percentDecoded(headerOf(headers, PROJECT_HEADER));
  const [session, agent, parentAgent] = ['session', 'agent', 'parent-agent'].map((name) => clientId(headers, name));
  const run = token === 'valid' ? parseRunLink(percentDecoded(headerOf(headers, RUN_HEADER))) : undefined;
  const claudeCredential = claudeCredentialIn(headers);
  if (!run) return { token, claudeCredential, directory, session, agent, parentAgent };
  const parent = agent === undefined ? run.parentAgent : (parentAgent ?? run.run);
  return {
    token,
    claudeCredential,
    directory,
    session: run.session,
    agent: agent ?? run.run,
    parentAgent: parent,
    run,
  };
}

const Link = t.intersection([
  t.type({ run: t.string, role: t.string }),
  t.partial({ tier: t.keyof({ simple: null, normal: null, complex: null }), session: t.string, parentAgent: t.string }),
]);

/** Takes the header's value once it is percent-decoded. */
export function parseRunLink(text: string | undefined): RunLink | undefined {
  const link = text === undefined ? undefined : parseJson(text);
  return Link.is(link) && isRoleName(link.role) ? link : undefined;
}
