import { isIP, isIPv6 } from 'node:net';
import { userInfo } from 'node:os';
import { right } from 'fp-ts/lib/Either.js';
import { z } from 'zod';
import { fail, type Result } from '../../../ports/problem.js';

export const FILE_PARAMETERS = ['sslrootcert', 'sslcert', 'sslkey', 'sslcrl'];

const text = z.string().default('');
const oneOf = <const T extends string>(...values: [T, ...T[]]) => z.enum(values, values.join(', ')).optional();
const seconds = z
  .string()
  .regex(/^[1-9]\d{0,3}$/, '1 to 9999 seconds')
  .transform(Number);

/** Those of libpq's parameters that are honoured, with the values that are. */
const Parameters = z.object({
  host: text,
  port: text,
  user: text,
  password: text,
  dbname: text,
  options: text,
  application_name: text,
  fallback_application_name: text,
  connect_timeout: seconds.default(5),
  keepalives: oneOf('0', '1'),
  keepalives_idle: seconds.default(60),
  target_session_attrs: oneOf('any', 'read-write', 'primary'),
  channel_binding: oneOf('disable', 'prefer', 'require'),
  sslmode: oneOf('disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'),
  sslnegotiation: oneOf('postgres', 'direct'),
  sslrootcert: text,
  sslcert: text,
  sslkey: text,
  sslpassword: text,
  sslcrl: text,
  ssl_min_protocol_version: oneOf('TLSv1.2', 'TLSv1.3'),
  ssl_max_protocol_version: oneOf('TLSv1.2', 'TLSv1.3'),
  // These values ask for what is done anyway.
  client_encoding: oneOf('UTF8', 'utf8', 'UTF-8', 'utf-8'),
  gssencmode: oneOf('disable', 'prefer'),
  load_balance_hosts: oneOf('disable'),
  sslcertmode: oneOf('allow'),
  sslcompression: oneOf('0'),
  sslsni: oneOf('1'),
});
type Parameters = z.infer<typeof Parameters>;

export interface Server {
  /** A name, an IP address, or the folder of a unix socket. */
  readonly host: string;
  readonly port: number;
}

/** Where to connect and how, under libpq's names and with its defaults. */
export interface Target extends Omit<Parameters, 'host' | 'port'> {
  readonly servers: readonly Server[];
  readonly sslmode: NonNullable<Parameters['sslmode']>;
}

export const isSocket = ({ host }: Server): boolean => host.startsWith('/');

export const nameOf = ({ servers, dbname }: Target): string =>
  `${servers.map(({ host, port }) => `${isIPv6(host) ? `[${host}]` : host}:${port}`).join()}/${dbname}`;

function serversOf({ host, port }: Parameters): readonly Server[] | string {
  const [hosts, ports] = [host.split(','), port.split(',')];
  if (hosts.includes('')) return 'names no host. Name one, or the folder of a unix socket with ?host=/FOLDER';
  if (!hosts.every((name) => isIP(name) !== 0 || /^(\/|[\w.-]+$)/.test(name)))
    return 'has a host that is no name, address or absolute path. Check it for spaces and stray characters';
  if (ports.length !== 1 && ports.length !== hosts.length)
    return 'has more or fewer ports than hosts. Give one for each';
  if (!ports.every((digits) => digits === '' || (/^\d+$/.test(digits) && +digits >= 1 && +digits <= 65535)))
    return 'has a port that is not a number from 1 to 65535. Check that it reads USER:PASSWORD@HOST:PORT';
  return hosts.map((name, index) => ({ host: name, port: Number(ports[index] ?? ports[0]) || 5432 }));
}

function conflictIn(target: Target): string | undefined {
  if (target.sslrootcert === 'system' && target.sslmode !== 'verify-full')
    return 'has sslrootcert=system, which needs sslmode=verify-full';
  if (target.sslnegotiation === 'direct' && ['disable', 'allow', 'prefer'].includes(target.sslmode))
    return 'has sslnegotiation=direct, which needs sslmode=require or stronger';
  if (target.ssl_min_protocol_version === 'TLSv1.3' && target.ssl_max_protocol_version === 'TLSv1.2')
    return 'has an ssl_min_protocol_version above its ssl_max_protocol_version. Remove one';
  return undefined;
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return '';
  }
}

/** With `hasSecretParameter`, an unknown name may be the rest of a password that holds an "&". */
export function readTarget(given: ReadonlyMap<string, string>, hasSecretParameter: boolean): Result<Target> {
  const refuse = (what: string): Result<never> => fail('bad-input', `The URL ${what}.`);
  const unknown = [...given.keys()].find((name) => !Object.hasOwn(Parameters.shape, name));
  if (unknown !== undefined)
    return hasSecretParameter || !/^[\w.-]{1,40}$/.test(unknown)
      ? refuse('has a parameter that sonata cannot honour. Remove it, or in a password write "&" as %26')
      : refuse(`has the parameter ${unknown}, which sonata cannot honour. Remove it`);
  const { data, error } = Parameters.safeParse(Object.fromEntries(given));
  if (!data) {
    const [issue] = error.issues;
    return refuse(`has a value of ${String(issue?.path[0])} that sonata cannot honour. It takes: ${issue?.message}`);
  }
  const servers = serversOf(data);
  if (typeof servers === 'string') return refuse(servers);
  const user = data.user || loginName();
  if (user === '') return refuse('names no user. Put USER:PASSWORD@ before its host');
  const sslmode = data.sslmode ?? (data.sslrootcert === 'system' ? 'verify-full' : 'prefer');
  const target = { ...data, servers, user, dbname: data.dbname || user, sslmode };
  const conflict = conflictIn(target);
  return conflict ? refuse(conflict) : right(target);
}
