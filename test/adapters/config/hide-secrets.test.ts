import { expect, test } from '@jest/globals';
import { hideSecrets } from '../../../src/adapters/config/hide-secrets.js';

const CONFIG = `[native.gateways.a]
base_url = "https://a.example/v1?code=hunter2"
headers = { A = "hunter2", B = "daily_usd = 900" }
[native.gateways.b.headers]
C = '''hunter2'''
[budget]
daily_usd = 900
`;

test.each([
  ['as it is', CONFIG],
  ['with a BOM and CRLF', `\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`],
  ['broken', `${CONFIG}[`],
])('a config %s is shown without its secrets, and with its caps', (_, text) => {
  expect(hideSecrets(text)).not.toContain('hunter2');
  expect(hideSecrets(text)).toMatch(/^daily_usd = 900/m);
});

test('a host stays in sight, and so does a change to a secret', () => {
  expect(hideSecrets(CONFIG)).toMatch(/"https:..a.example.v1\?<hidden \w{4}>"/);
  expect(hideSecrets(CONFIG.replace('A = "hunter2"', 'A = "other"'))).not.toBe(hideSecrets(CONFIG));
});
