import { readFile } from 'node:fs/promises';
import tls, { type SecureContext } from 'node:tls';
import { systemCertsAsync, systemCertsSync } from 'system-ca';

export async function systemCertificates(): Promise<string[]> {
  // A few hundred small files: waiting for each in turn takes several times as long.
  if (process.platform !== 'darwin') return systemCertsSync();
  // From 22.15 Node reads the keychain itself, with no addon that needs a compiler.
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  return getCACertificates?.('system') ?? systemCertsAsync();
}

/** Reads the variable as Claude Code does, since its traffic must not be given to a server that it would refuse. */
function storesNamed(variable = ''): string[] {
  const stores = ['bundled', 'system'];
  const names = variable.split(',').map((name) => name.trim().toLowerCase());
  const named = stores.filter((store) => names.includes(store));
  return named.length > 0 ? named : stores;
}

async function createContext({
  CLAUDE_CODE_CERT_STORE,
  NODE_EXTRA_CA_CERTS,
}: NodeJS.ProcessEnv): Promise<SecureContext> {
  const stores = storesNamed(CLAUDE_CODE_CERT_STORE);
  const all = [
    ...(stores.includes('bundled') ? tls.rootCertificates : []),
    // A slim container has no store.
    ...(stores.includes('system') ? await systemCertificates().catch(() => []) : []),
    // Node leaves these out once it is given any others, and has already warned if it cannot read them.
    NODE_EXTRA_CA_CERTS ? await readFile(NODE_EXTRA_CA_CERTS, 'utf8').catch(() => '') : '',
  ];
  // Most are in both stores, with lines of different lengths, and parsing them is most of the cost.
  const distinct = new Map(all.filter(Boolean).map((pem) => [pem.replaceAll('\n', ''), pem]));
  return tls.createSecureContext({ ca: [...distinct.values()] });
}

let context: Promise<SecureContext> | undefined;

/** Trusts what Claude Code trusts. It is made for the first TLS connection, and shared by all. */
export const trustedContext = (): Promise<SecureContext> => (context ??= createContext(process.env));
