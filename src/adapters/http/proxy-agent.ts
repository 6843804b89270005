import type { Agent, AgentOptions } from 'node:http';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { bareHost } from '../../domain/origins.js';

/** An agent that reaches the origin of `url` through `proxy`. */
export function proxyAgent(url: URL, proxy: URL, pooling: AgentOptions): Agent {
  if (url.protocol !== 'https:') return new HttpProxyAgent(proxy, pooling);
  const agent = new HttpsProxyAgent(proxy, pooling);
  // Left to itself, the agent checks the certificate of an IP address against "localhost".
  const host = bareHost(url);
  Object.assign(agent.options, {
    checkServerIdentity: (_: string, certificate: PeerCertificate) => checkServerIdentity(host, certificate),
  });
  return agent;
}
