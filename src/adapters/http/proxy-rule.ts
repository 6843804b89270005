import { BlockList, isIP } from 'node:net';
import { bareHost, isLoopback } from '../../domain/known/origins.js';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function isInSubnet(host: string, network: string, bits: number): boolean {
  if (!isIP(host) || !isIP(network) || !(bits <= (isIP(network) === 6 ? 128 : 32))) return false;
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, familyOf(network));
  return subnet.check(host, familyOf(host));
}

/**
 * As curl reads an entry of NO_PROXY: a domain covers its subdomains, and a subnet its addresses. By hand, since
 * proxy-from-env knows no subnets, and takes a domain without a leading dot for that one host.
 */
function covers(entry: string, url: URL): boolean {
  const host = bareHost(url);
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits) return isInSubnet(host, network, Number(bits));
  const [, name = '', port] = (isIP(entry) ? [entry, entry] : /^\[?(?:\*?\.)?(.*?)\]?(?::(\d+))?$/.exec(entry)) ?? [];
  const portMatches = port === undefined || port === (url.port || (url.protocol === 'https:' ? '443' : '80'));
  return portMatches && (name === '*' || host === name || host.endsWith(`.${name}`));
}

/** The proxy that the usual variables name for `url`, if any. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const isTls = url.protocol === 'https:';
  // A proxy cannot reach this machine's loopback, and would see the request in the clear.
  if (!isTls && isLoopback(url)) return undefined;
  const variable = isTls ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const named = read(variable);
  const exceptions = read('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (named === '' || exceptions.some((entry) => covers(entry, url))) return undefined;
  const proxy = named.includes('://') ? named : `http://${named}`;
  // The value may hold a password, so the message does not repeat it.
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy)) throw new Error(`${variable} must be an http or https URL`);
  return new URL(proxy);
}
