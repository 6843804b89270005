// The rules are libpq's: https://www.postgresql.org/docs/current/libpq-ssl.html. pg's own reading of a URL has no
// fallback, default files, revocation list or key password.
import { X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, type ConnectionOptions, type SecureContextOptions } from 'node:tls';
import { errorCode, readIfPresent } from '../../system/read-file.js';
import { Unusable } from './explain.js';
import type { Target } from './target.js';

/** A file's PEM blocks of one sort. Nothing if there is no such file, which libpq allows even of one that is named. */
function blocksIn(path: string, sort: string, parameter: string): string[] | undefined {
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  const blocks = text.match(new RegExp(`-----BEGIN [A-Z ]*${sort}-----[^-]+-----END [A-Z ]*${sort}-----`, 'g'));
  if (!blocks) throw new Unusable(`${path} is not the PEM file that ${parameter} needs. Name the right file.`);
  return blocks;
}

async function trusted({ sslrootcert, sslcrl, sslmode }: Target, folder: string): Promise<SecureContextOptions> {
  const path = sslrootcert || join(folder, 'root.crt');
  const ca =
    path === 'system'
      ? await (await import('../../http/certificates.js')).systemCertificates().catch(() => [])
      : blocksIn(path, 'CERTIFICATE', 'sslrootcert');
  if (ca) return { ca, crl: blocksIn(sslcrl || join(folder, 'root.crl'), 'X509 CRL', 'sslcrl') };
  if (!sslmode.startsWith('verify')) return {};
  throw new Unusable(
    `sslmode=${sslmode} needs a root certificate, and ${path} does not exist. Name one with sslrootcert, or use sslmode=verify-full&sslrootcert=system.`,
  );
}

function identity({ sslcert, sslkey, sslpassword }: Target, folder: string): SecureContextOptions {
  const cert = blocksIn(sslcert || join(folder, 'postgresql.crt'), 'CERTIFICATE', 'sslcert')?.join('\n');
  if (!cert) return {};
  const path = sslkey || join(folder, 'postgresql.key');
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Unusable(`the client certificate's key ${path} does not exist. Name it with sslkey.`);
  if (stats.mode & (stats.uid === 0 ? 0o037 : 0o077))
    throw new Unusable(`others have access to the key ${path}. Run chmod 600 on it.`);
  return { cert, key: readFileSync(path), passphrase: sslpassword };
}

/** Unlike Node, libpq also finds an IP address among the DNS names, and in the common name if no address is listed. */
function isFor(host: string, certificate: X509Certificate): boolean {
  if (isIP(host) === 0) return certificate.checkHost(host, { partialWildcards: false }) !== undefined;
  const subject = certificate.subjectAltName?.includes('IP Address:') ? 'never' : 'always';
  return (certificate.checkIP(host) ?? certificate.checkHost(host, { subject, wildcards: false })) !== undefined;
}

/** Reads the files for each connection, so that a renewed certificate needs no restart. */
export async function tlsOptions(target: Target, host: string, home: string): Promise<ConnectionOptions> {
  const folder = join(home, '.postgresql');
  try {
    const trust = await trusted(target, folder);
    return {
      secureContext: createSecureContext({
        ...trust,
        ...identity(target, folder),
        minVersion: target.ssl_min_protocol_version ?? 'TLSv1.2',
        maxVersion: target.ssl_max_protocol_version ?? 'TLSv1.3',
      }),
      rejectUnauthorized: trust.ca !== undefined,
      checkServerIdentity: (_, { raw }) =>
        target.sslmode !== 'verify-full' || isFor(host, new X509Certificate(raw))
          ? undefined
          : new Unusable(`its certificate is not for ${host}. Put a name that the certificate has in the URL.`),
    };
  } catch (error) {
    if (error instanceof Unusable) throw error;
    throw new Unusable(
      `the TLS files cannot be read (${errorCode(error) ?? 'bad format'}). Check that sslrootcert, sslcrl, sslcert and sslkey are readable PEM files, and that the key fits the certificate and sslpassword.`,
    );
  }
}
