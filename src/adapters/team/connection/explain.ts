import { messageOf, type Problem, type ProblemKind } from '../../../ports/problem.js';
import { errorCode } from '../../system/read-file.js';

/** A failure that sonata found itself. Its message is the cause and the fix. */
export class Unusable extends Error {}

export const timedOut = (ms: number): Error =>
  Object.assign(new Error(`no answer in ${ms / 1000} s`), { code: 'NO_ANSWER' });

export const isFromServer = (error: unknown): boolean => typeof error === 'object' && !!error && 'severity' in error;

export const lacksTls = (error: unknown): boolean => messageOf(error).includes('does not support SSL');

export const isOutOfReach = (error: unknown): boolean =>
  /^(NO_ANSWER|E(CONNREFUSED|NOENT|NOTFOUND|AI_\w+|TIMEDOUT|(HOST|NET)(UNREACH|DOWN)|ADDRNOTAVAIL))$/.test(
    errorCode(error) ?? '',
  );

/**
 * Each pattern is tried on "CODE message", and `$` in the advice stands for the message.
 * pgbouncer gives most of its errors the code 08P01, so only their words tell them apart.
 */
const CAUSES: readonly (readonly [RegExp, ProblemKind, string])[] = [
  [/^ECONNREFUSED/, 'busy', 'it refused the connection. Check that it is running, and the host and port.'],
  [/^ENOENT/, 'busy', 'its unix socket does not exist. Check that it is running, and the folder and port.'],
  [/^(ENOTFOUND|EAI_)/, 'busy', 'its host name was not found. Check the name, and your network or VPN.'],
  [/^NO_ANSWER/, 'busy', 'it gave $. Check your network or VPN, its firewall and its load.'],
  [/^E(TIMEDOUT|HOST|NET|ADDRNOTAVAIL)/, 'busy', 'it cannot be reached. Check your network or VPN, and its firewall.'],
  [
    /^(28P01|08P01 .*authentication failed)/,
    'unavailable',
    'it refused the user or the password. Join with the right ones.',
  ],
  [
    /^(3D000|08P01 (no such database|database ".*" does not exist))/,
    'unavailable',
    'it does not exist. Create it, or join with the right name.',
  ],
  [
    /^(53300|08P01 no more connections)/,
    'busy',
    'it has too many connections. Raise its limit, or put a pooler in front of it.',
  ],
  [
    /^(28000|08P01 .*(SSL|TLS|user|login rejected))/,
    'unavailable',
    "it refused the login ($). Check the URL's user and TLS settings against the server's rules.",
  ],
  [/^08P01 unsupported startup/, 'unavailable', 'its pooler refused a setting ($). Remove options from the URL.'],
  [/^25006/, 'unavailable', "it is read-only, as a replica is. Join with the primary's URL."],
  [/^42501/, 'unavailable', '$. Ask its admin for the grants in docs/team.md.'],
  [/^57P0[123]/, 'busy', 'it is shutting down or starting, or ended the connection. Try again shortly.'],
  [/^(53|58)\w{3} /, 'busy', '$. Ask its admin to check its disk and memory.'],
  [/^(08|40|55P|57|25P03)\w* /, 'busy', '$. Try again shortly.'],
  // The words of these quote a value, or the SQL.
  [
    /^(22\w{3}|42601) /,
    'unavailable',
    'it refused a value or a statement. Its log says which. Upgrade sonata if it is old.',
  ],
  [
    /^ .*does not support SSL/,
    'unavailable',
    "it offers no TLS, which the URL's sslmode demands. Turn on ssl in the server.",
  ],
  [/^ .*establishing an SSL/, 'busy', 'it does not answer as PostgreSQL does. Check the host and port.'],
  [
    /^(\w*(CERT|CRL|SIGNATURE)\w*|INVALID_(CA|PURPOSE)) (?!.*alert)/,
    'unavailable',
    'its certificate is not trusted ($). Check sslrootcert and sslcrl, and the dates of the certificates.',
  ],
  [
    /^(ERR_(SSL|TLS)|EPROTO)/,
    'unavailable',
    "the TLS handshake failed. Check the URL's client certificate and TLS versions.",
  ],
  [
    /^(ECONNRESET|EPIPE| .*(Connection terminated|not queryable))/,
    'busy',
    'the connection was lost. Try again shortly.',
  ],
];

function causeOf(error: unknown): Problem {
  const message = messageOf(error).replace(/\.$/, '');
  if (error instanceof Unusable) return { kind: 'unavailable', message: error.message };
  const known = CAUSES.find(([pattern]) => pattern.test(`${errorCode(error) ?? ''} ${message}`));
  const [, kind, advice] = known ?? [undefined, 'unavailable', "$. The server's log may say more."];
  return { kind, message: advice.replace('$', () => message) };
}

/** All that a query rejects with. It keeps nothing of the original but its code, since the rest may hold values. */
export class DatabaseFailure extends Error {
  readonly problem: Problem;
  readonly code: string | undefined;

  constructor(error: unknown, database?: string) {
    const { kind, message: cause } = causeOf(error);
    const message = `The team's database ${database ? `${database} ` : ''}cannot be used: ${cause}`;
    super(message);
    this.problem = { kind, message };
    this.code = errorCode(error);
    // knex would put the SQL in front.
    Object.defineProperty(this, 'message', { get: () => message, set: () => undefined });
  }
}

/** What went wrong and what to do. */
export const explain = (error: unknown): Problem =>
  (error instanceof DatabaseFailure ? error : new DatabaseFailure(error)).problem;
