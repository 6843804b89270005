// Each URL is given to sonata and to the real psql, and both must end the same way.
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { findOpenssl } from '../../../scripts/programs.mjs';
import { explain, openConnection } from '../../../src/adapters/team/connection/connection.js';
import { linuxOnly } from '../../support/linux-only.js';
import { PASSWORD, postgresProgram, startPostgres } from '../../support/postgres.js';
import { ROOT } from '../../support/sandbox.js';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const QUERY = "SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END AS way FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
const folder = mkdtempSync(join(tmpdir(), 'sonata-tls-'));
const at = (name) => join(folder, name);
const openssl = (words) => execFileSync(findOpenssl(), words.split(' '), { cwd: folder, stdio: 'pipe' });

function certify(name, commonName, { by, names } = {}) {
  const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
  const signer = by ? `-CA ${by}.crt -CAkey ${by}.key` : '-addext basicConstraints=CA:TRUE';
  const extra = names ? ` -addext subjectAltName=${names}` : '';
  openssl(`req -config ca.conf -x509 ${key} -out ${name}.crt -subj /CN=${commonName} ${signer}${extra}`);
}

/** A home whose ~/.postgresql has these files. */
function homeWith(files = {}) {
  const home = mkdtempSync(at('home-'));
  mkdirSync(join(home, '.postgresql'));
  for (const [name, source] of Object.entries(files)) copyFileSync(at(source), join(home, '.postgresql', name));
  return home;
}

const servers = {};
async function serve(name) {
  const read = (file) => readFileSync(at(file), 'utf8');
  const postgres = (servers[name] = await startPostgres({
    files: { crt: read(`${name}.crt`), key: read(`${name}.key`), ca: read('ca.crt') },
    settings: { ssl: 'on', ssl_cert_file: '../crt', ssl_key_file: '../key', ssl_ca_file: '../ca' },
    hba: [
      'hostssl all only_tls all scram-sha-256',
      'hostnossl all only_plain all scram-sha-256',
      'hostssl all by_cert all cert',
      'host all clear all password',
      'host all trusted all trust',
      'host all postgres all scram-sha-256',
    ],
  }));
  for (const role of ['only_tls', 'only_plain', 'by_cert', 'clear', 'trusted']) await postgres.newRole(role);
}

beforeAll(async () => {
  writeFileSync(
    at('ca.conf'),
    '[req]\ndistinguished_name=ca\n[ca]\ndefault_ca=ca\ndatabase=index\ndefault_md=sha256\n',
  );
  writeFileSync(at('index'), '');
  writeFileSync(at('blank.crt'), '');
  certify('ca', 'ca');
  certify('other', 'other');
  certify('byName', '127.0.0.1', { by: 'ca', names: 'DNS:localhost,IP:127.0.0.2' });
  certify('byAddress', 'localhost', { by: 'ca', names: 'DNS:db.test,IP:127.0.0.1' });
  certify('byCommonName', '127.0.0.1', { by: 'ca' });
  certify('client', 'by_cert', { by: 'ca' });
  openssl('pkey -in client.key -aes128 -passout pass:sesame -out locked.key');
  copyFileSync(at('client.key'), at('open.key'));
  chmodSync(at('open.key'), 0o644);
  const ca = 'ca -config ca.conf -cert ca.crt -keyfile ca.key';
  openssl(`${ca} -gencrl -crldays 1 -out empty.crl`);
  openssl(`${ca} -revoke byName.crt`);
  openssl(`${ca} -gencrl -crldays 1 -out revoked.crl`);
  servers.plain = await startPostgres();
  for (const name of ['byName', 'byAddress', 'byCommonName']) await serve(name);
}, 120_000);

afterAll(async () => {
  await Promise.all(Object.values(servers).map((server) => server.stop()));
  rmSync(folder, { recursive: true, force: true });
});

const urlOf = ({ server = 'byName', user = 'postgres', host = 'localhost', query = '' }) =>
  `postgresql://${user}:${PASSWORD}@${host}:${servers[server].port}/postgres?${query.replaceAll('./', `${folder}/`)}`;

async function bySonata(url, home) {
  const { knex, close } = openConnection(url, { home }).right;
  const way = await knex.raw(QUERY).then(
    ({ rows }) => rows[0].way,
    (error) => explain(error).message,
  );
  await close();
  return way;
}

const byPsql = (url, home) =>
  promisify(execFile)(postgresProgram('psql'), ['-XwAtc', QUERY, url], { env: { HOME: home } }).then(
    ({ stdout }) => stdout.trim(),
    () => 'refused',
  );

/** Gives 'tls', 'plain' or sonata's problem. */
async function compared(setting, files) {
  const [url, home] = [urlOf(setting), homeWith(files)];
  const [ours, theirs] = await Promise.all([bySonata(url, home), byPsql(url, home)]);
  expect({ ...setting, way: ['tls', 'plain'].includes(ours) ? ours : 'refused' }).toEqual({ ...setting, way: theirs });
  expect(ours).not.toContain(PASSWORD);
  return ours;
}

describe.each([
  ['no TLS', { server: 'plain' }, 'plain plain plain - - -'],
  ['TLS', {}, 'plain plain tls tls tls tls'],
  ['TLS only', { user: 'only_tls' }, '- tls tls tls tls tls'],
  ['TLS, but not for this user', { user: 'only_plain' }, 'plain plain plain - - -'],
])('a server with %s', (_, setting, expected) => {
  const inEachMode = async (query, files) => {
    const ways = [];
    for (const mode of MODES) ways.push(await compared({ ...setting, query: `sslmode=${mode}${query}` }, files));
    return ways.map((way) => (way.includes(' ') ? '-' : way)).join(' ');
  };

  it('is met as psql meets it, in each sslmode and with each root certificate', async () => {
    expect(await inEachMode('&sslrootcert=./ca.crt')).toBe(expected);
    expect(await inEachMode('', { 'root.crt': 'ca.crt' })).toBe(expected);
    for (const root of ['', './other.crt', './absent.crt', './blank.crt']) await inEachMode(`&sslrootcert=${root}`);
    await inEachMode('', { 'root.crt': 'other.crt' });
    await compared(setting);
  }, 60_000);
});

describe('as in psql', () => {
  const FULL = 'sslmode=verify-full&sslrootcert=./ca.crt';
  const CLIENT = 'sslmode=require&sslcert=./client.crt';

  it.each([
    [{ query: 'sslmode=require&sslrootcert=./other.crt' }, 'certificate is not trusted'],
    [{ query: 'sslmode=verify-ca' }, 'needs a root certificate'],
    [{ query: 'sslmode=require', server: 'plain' }, 'offers no TLS'],
    [{ query: 'sslmode=disable', user: 'only_tls' }, 'refused the login'],
    [{ query: FULL, host: '127.0.0.1' }, 'not for 127.0.0.1'],
    [{ query: 'sslmode=verify-ca&sslrootcert=./ca.crt', host: '127.0.0.1' }, /^tls$/],
    [{ query: FULL, server: 'byAddress', host: '127.0.0.1' }, /^tls$/],
    [{ query: FULL, server: 'byAddress' }, 'not for localhost'],
    [{ query: FULL, server: 'byCommonName', host: '127.0.0.1' }, /^tls$/],
    [{ query: FULL, server: 'byCommonName' }, 'not for localhost'],
    [{ query: `${FULL}&sslcrl=./empty.crl` }, /^tls$/],
    [{ query: `${FULL}&sslcrl=./revoked.crl` }, 'certificate revoked'],
    [{ query: `${FULL}&ssl_max_protocol_version=TLSv1.2` }, /^tls$/],
    [{ user: 'by_cert', query: 'sslmode=require' }, 'valid client certificate'],
    [{ user: 'by_cert', query: `${CLIENT}&sslkey=./client.key` }, /^tls$/],
    [{ user: 'by_cert', query: `${CLIENT}&sslkey=./locked.key&sslpassword=sesame` }, /^tls$/],
    [{ user: 'by_cert', query: `${CLIENT}&sslkey=./locked.key&sslpassword=wrong` }, 'sslpassword'],
    [{ user: 'by_cert', query: `${CLIENT}&sslkey=./other.key` }, 'the key fits'],
    [{ user: 'by_cert', query: `${CLIENT}&sslkey=./open.key` }, 'chmod 600'],
    [{ user: 'by_cert', query: CLIENT }, 'Name it with sslkey'],
    [{ user: 'by_cert', query: 'sslmode=require&sslcert=./other.crt&sslkey=./other.key' }, 'client certificate'],
    [{ query: 'sslmode=require&channel_binding=require' }, /^tls$/],
    [{ query: 'channel_binding=disable' }, /^tls$/],
    [{ query: 'channel_binding=require', server: 'plain' }, 'channel_binding'],
    [{ query: 'channel_binding=require', user: 'clear' }, 'channel_binding'],
    [{ query: 'channel_binding=require', user: 'trusted' }, 'channel_binding'],
  ])('%j gives %s', async (setting, outcome) => expect(await compared(setting)).toMatch(outcome));

  it('the client certificate and the revocation list have default places', async () => {
    const identity = { 'postgresql.crt': 'client.crt', 'postgresql.key': 'client.key' };
    expect(await compared({ user: 'by_cert' }, identity)).toBe('tls');
    expect(await compared({ query: FULL }, { 'root.crl': 'revoked.crl' })).toMatch('certificate revoked');
  });
});

const withStoreInFile = linuxOnly('the store of macOS is its keychain, which a test must leave alone');

// Not compared, since psql has it only from version 16.
withStoreInFile(
  "sslrootcert=system trusts the system's store, and no variable turns the check off",
  async () => {
    const script = `
    import { explain, openConnection } from './src/adapters/team/connection/connection.ts';
    const { knex } = openConnection(process.env.TEAM_URL).right;
    console.log(await knex.raw('SELECT 1').then(() => 'connected', (error) => explain(error).message));`;
    const trusting = (store) =>
      execFileSync(process.execPath, ['--no-warnings', '--import', 'tsx', '--input-type=module', '--eval', script], {
        cwd: ROOT,
        encoding: 'utf8',
        env: {
          HOME: homeWith(),
          TEAM_URL: urlOf({ query: 'sslrootcert=system' }),
          SSL_CERT_FILE: at(store),
          PGSSLMODE: 'disable',
          NODE_TLS_REJECT_UNAUTHORIZED: '0',
        },
      });
    expect(trusting('other.crt')).toContain('certificate is not trusted');
    expect(trusting('ca.crt')).toContain('connected');
  },
  60_000,
);
