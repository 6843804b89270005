import { isIP, isIPv6 } from 'node:net';
import { userInfo } from 'node:os';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { fail, type Result } from '../../../ports/problem.js';

export const FILE_PARAMETERS = ['sslrootcert', 'sslcert', 'sslkey', 'sslcrl'];

// A codec's name says what it takes.
const oneOf = <const Word extends string>(...words: Word[]): t.Type<Word> =>
  t.keyof(Object.fromEntries(words.map((word) => [word, null])) as Record<Word, null>, words.join(', '));
const seconds = new t.Type<number, number>(
  '1 to 9999 seconds',
  t.number.is,
  (typed, context) => (/^[1-9]\d{0,3}$/.test(String(typed)) ? t.success(Number(typed)) : t.failure(typed, context)),
  t.identity,
);

/** Those of libpq's parameters that are honoured, with the values that are. */
const Parameters = t.partial({
  host: t.string,
  port: t.string,
  user: t.string,
  password: t.string,
  dbname: t.string,
  options: t.string,
  application_name: t.string,
  fallback_application_name: t.string,
  connect_timeout: seconds,
  keepalives: oneOf('0', '1'),
  keepalives_idle: seconds,
  target_session_attrs: oneOf('any', 'read-write', 'primary'),
  channel_binding: oneOf('disable', 'prefer', 'require'),
  sslmode: oneOf('disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'),
  sslnegotiation: oneOf('postgres', 'direct'),
  sslrootcert: t.string,
  sslcert: t.string,
  sslkey: t.string,
  sslpassword: t.string,
  sslcrl: t.string,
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

const DEFAULTS = {
  host: '',
  port: '',
  user: '',
  password: '',
  dbname: '',
  options: '',
  application_name: '',
  fallback_application_name: '',
  connect_timeout: 5,
  keepalives_idle: 60,
  sslrootcert: '',
  sslcert: '',
  sslkey: '',
  sslpassword: '',
  sslcrl: '',
};
type Parameters = t.TypeOf<typeof Parameters> & typeof DEFAULTS;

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
  const unknown = [...given.keys()].find((name) => !Object.hasOwn(Parameters.props, name));
  if (unknown !== undefined)
    return hasSecretParameter || !/^[\w.-]{1,40}$/.test(unknown)
      ? refuse('has a parameter that sonata cannot honour. Remove it, or in a password write "&" as %26')
      : refuse(`has the parameter ${unknown}, which sonata cannot honour. Remove it`);
  const decoded = Parameters.decode(Object.fromEntries(given));
  if (isLeft(decoded)) {
    const wrong = decoded.left[0]?.context.at(-1);
    return refuse(`has a value of ${wrong?.key} that sonata cannot honour. It takes: ${wrong?.type.name}`);
  }
  const data = { ...DEFAULTS, ...decoded.right };
  const servers = serversOf(data);
  if (typeof servers === 'string') return refuse(servers);
  const user = data.user || loginName();
  if (user === '') return refuse('names no user. Put USER:PASSWORD@ before its host');
  const sslmode = data.sslmode ?? (data.sslrootcert === 'system' ? 'verify-full' : 'prefer');
  const target = { ...data, servers, user, dbname: data.dbname || user, sslmode };
  const conflict = conflictIn(target);
  return conflict ? refuse(conflict) : right(target);
}
