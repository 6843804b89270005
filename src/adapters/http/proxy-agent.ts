import type { Agent } from 'node:http';
import type { AgentOptions } from 'node:https';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { bareHost } from '../../domain/known/origins.js';

/** An agent that reaches the origin of `url` through `proxy`. An upgrade needs a tunnel even without TLS. */
export function proxyAgent(url: URL, proxy: URL, options: AgentOptions, isUpgrade: boolean): Agent {
  if (url.protocol !== 'https:' && !isUpgrade) return new HttpProxyAgent(proxy, options);
  const agent = new HttpsProxyAgent(proxy, options);
  // Left to itself, the agent checks the certificate of an IP address against "localhost".
  const host = bareHost(url);
  Object.assign(agent.options, {
    // The options above apply only to the connection to the proxy.
    secureContext: options.secureContext,
    checkServerIdentity: (_: string, certificate: PeerCertificate) => checkServerIdentity(host, certificate),
  });
  return agent;
}
