// Follows libpq's grammar, which is not the web's: it has lists of hosts, no fragment, and a "+" that stays one.
import { resolve } from 'node:path';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { fail, type Result } from '../../../ports/problem.js';
import { FILE_PARAMETERS, readTarget, type Target } from './target.js';

const MAX_LENGTH = 8000;
/** Providers give a URL as a command, or as a line of an .env file. */
const WRAPPING = /^(?:psql\s+|(?:export\s+)?\w+\s*=\s*)?(?:"(.*)"|'(.*)'|`(.*)`|[“‘](.*)[”’]|(.*))$/su;
const PARTS = /^postgres(?:ql)?:\/\/(?:([^/@]*(?:@[^/@?]*)*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/;
const HOST = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::([^:]*))?$/;

// No message quotes the URL: where it is misread, any part may be a piece of the password.
const refuse = (message: string): Result<never> => fail('bad-input', message);
const NOT_A_URL = refuse('That is not a PostgreSQL URL. Give one line such as postgresql://USER:PASSWORD@HOST/NAME.');
const STRAY_AT = refuse(
  'The URL has an "@" after its host. In a password or a name, write "/" as %2F, "?" as %3F and "@" as %40.',
);

function decode(text: string): string {
  if (text.includes('%00')) throw new URIError();
  return decodeURIComponent(text);
}

function splitAt(text: string, mark: string): [string, string | undefined] {
  const at = text.indexOf(mark);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

function withAbsolutePath(pair: string): string {
  const [name = '', path = ''] = pair.split('=').map(decode);
  const isFile = FILE_PARAMETERS.includes(name) && path !== '' && pair !== 'sslrootcert=system';
  return isFile ? `${name}=${encodeURIComponent(resolve(path))}` : pair;
}

function readParts(login: string, hosts: string, name: string, pairs: readonly string[]): Result<Target> {
  const [user, password = ''] = splitAt(login, ':');
  const addresses = hosts.split(',').map((host) => HOST.exec(host));
  if (addresses.includes(null))
    return refuse("The URL's host is not HOST or HOST:PORT. Put an IPv6 address in square brackets.");
  const parameters = new Map([
    ['user', decode(user)],
    ['password', decode(password)],
    ['host', addresses.map((address) => decode(address?.[1] ?? address?.[2] ?? '')).join()],
    ['port', addresses.map((address) => address?.[3] ?? '').join()],
    ['dbname', decode(name)],
  ]);
  for (const pair of pairs) {
    const [key = '', value, extra] = pair.split('=').map(decode);
    if (value === undefined || extra !== undefined)
      return refuse('A parameter of the URL is not NAME=VALUE. In a value, write "=" as %3D and "&" as %26.');
    if (key === 'ssl' && value === 'true') parameters.set('sslmode', 'require');
    else parameters.set(key, value);
  }
  const hasSecretParameter = pairs.some((pair) => /^(ssl)?password=/.test(pair));
  return readTarget(parameters, hasSecretParameter);
}

/** What a URL means, and the URL itself with no wrapping and with paths that work from any folder. */
export function readUrl(pasted: string): Result<{ readonly target: Target; readonly url: string }> {
  if (pasted.length > MAX_LENGTH) return refuse(`The URL is longer than ${MAX_LENGTH} characters. Give the URL alone.`);
  const text = WRAPPING.exec(pasted.trim())?.slice(1).join('').trim() ?? '';
  const parts = /\p{Cc}/u.test(text) ? null : PARTS.exec(text);
  if (!parts) return NOT_A_URL;
  const [, login = '', hosts = '', name = '', query = ''] = parts;
  if (name.includes('@')) return STRAY_AT;
  try {
    const pairs = query === '' ? [] : query.replace(/&$/, '').split('&').map(withAbsolutePath);
    const target = readParts(login, hosts, name, pairs);
    if (isLeft(target)) return query.includes('@') ? STRAY_AT : target;
    return right({ target: target.right, url: text.slice(0, text.length - query.length) + pairs.join('&') });
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
    return refuse('The URL has a "%" that encodes no character. In a password or a name, write "%" as %25.');
  }
}
