import { resolve } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { nameOf } from '../../../src/adapters/team/connection/target.js';
import { readUrl } from '../../../src/adapters/team/connection/url.js';

const URL = 'postgresql://ann:s3cret@db.test:6432/team?sslmode=require';
const targetOf = (url) => readUrl(url).right.target;

describe('a pasted URL', () => {
  it.each([
    `${URL}\n`,
    `\uFEFF${URL}\r\n`,
    ` "${URL}" `,
    `'${URL}'\n`,
    `“${URL}”`,
    `psql '${URL}'`,
    `export DATABASE_URL="${URL}"`,
  ])('is the same as a clean one: %j', (pasted) => expect(readUrl(pasted)).toEqual(readUrl(URL)));

  it.each([
    ['p%40%2F%25%C3%A9', 'p@/%é'],
    ['a#b?c:d+e&f=g h[é]$', 'a#b?c:d+e&f=g h[é]$'],
    ['a@b', 'a@b'],
  ])('keeps the password %s', (written, password) => {
    const target = targetOf(`postgres://ann:${written}@db.test/team`);
    expect([target.password, nameOf(target)]).toEqual([password, 'db.test:5432/team']);
  });

  it.each([
    ['postgres://ann@[::1]:5433/team', '[::1]:5433/team'],
    ['postgres://ann@a.test,b.test:2,[::1]/team', 'a.test:5432,b.test:2,[::1]:5432/team'],
    ['postgres://ann@/team?host=/run/pg&port=7', '/run/pg:7/team'],
    ['postgres://ann@%2Frun%2Fpg/my%20team', '/run/pg:5432/my team'],
    ['postgres://ann:x@db.test?application_name=a@b', 'db.test:5432/ann'],
    ['postgres://db.test/x?dbname=team&password=s3cret&', 'db.test:5432/team'],
  ])('%s leads to %s', (url, name) => expect(nameOf(targetOf(url))).toBe(name));

  it("has libpq's defaults for TLS", () => {
    const modeOf = (query) => targetOf(`postgres://ann@db.test/team${query}`).sslmode;
    expect(['', '?ssl=true', '?sslrootcert=system'].map(modeOf)).toEqual(['prefer', 'require', 'verify-full']);
  });

  it('is stored with paths that work from any folder', () => {
    const { url, target } = readUrl(`${URL}&sslrootcert=certs/my%20ca.pem&sslkey=/k.pem`).right;
    expect(target).toMatchObject({ sslrootcert: resolve('certs/my ca.pem'), sslkey: '/k.pem' });
    expect(url).toContain(encodeURIComponent(resolve('certs/my ca.pem')));
    expect(readUrl(url).right).toEqual({ url, target });
  });

  it.each([
    ['', 'not a PostgreSQL URL'],
    ['mysql://ann:s3cret@db.test/team', 'not a PostgreSQL URL'],
    [`${URL}\n${URL}`, 'not a PostgreSQL URL'],
    [URL.repeat(200), 'longer than'],
    ['postgres://ann:12/s3cret@db.test/team', '%2F'],
    ['postgres://ann:12/x?s3cret=y@db.test/team', '%2F'],
    ['postgres://ann:a@s3cret/x@db.test/team', '%2F'],
    ['postgres://ann:s3cret%@db.test/team', '%25'],
    ['postgres://ann:s3cret%00@db.test/team', '%25'],
    ['postgres://ann:s3cret/team', 'port'],
    ['postgres://db.test:70000/team', 'port'],
    ['postgres://a,b/team?port=1,2,3', 'ports than hosts'],
    ['postgres://ann:s3cret@::1/team', 'square brackets'],
    ['postgres:///team', 'names no host'],
    ['postgres://db.test?user=a@b&password=s3cret', 'has a host that'],
    ['postgres://db.test/team?password=a&s3cret=b', '%26'],
    [`${URL}&options=a=b`, '%3D'],
    [`${URL}&pgbouncer=true`, 'parameter pgbouncer'],
    [`${URL}&service=x`, 'parameter service'],
    [`${URL}&sslmode=no-verify`, 'sslmode that sonata cannot honour. It takes: disable, allow'],
    [`${URL}&sslmode=`, 'value of sslmode'],
    [`${URL}&gssencmode=require`, 'value of gssencmode'],
    [`${URL}&connect_timeout=0`, 'connect_timeout that sonata cannot honour. It takes: 1 to'],
    [`${URL}&sslrootcert=system`, 'needs sslmode=verify-full'],
  ])('is refused with the cause, and no piece of the password (%#)', (url, cause) => {
    const { left } = readUrl(url);
    expect(left).toEqual({ kind: 'bad-input', message: expect.stringContaining(cause) });
    expect(left.message).not.toContain('s3cret');
  });
});
