import { expect, test } from '@jest/globals';
import { withHarnesses } from '../../support/harness-path.js';
import { freePort } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

test("init finds the real pi's models, and doctor checks pi and names a harness that does not exist", async () => {
  const box = withHarnesses(sandbox());
  box.env.PI_OFFLINE = '1';
  const provider = {
    baseUrl: 'http://127.0.0.1:9/v1',
    api: 'openai-completions',
    apiKey: 'dummy',
    models: [{ id: 'm1' }],
  };
  box.write('.pi/agent/models.json', JSON.stringify({ providers: { mock: provider } }));
  await box.sonata([
    'init',
    '--yes',
    '--harness-models',
    'pi/mock',
    '--roles',
    'code',
    '--port',
    String(await freePort()),
  ]);
  expect(await box.sonata(['agents', '--list'])).toMatch(/1\. m1 +pi\/mock\/m1 .*harness only/);

  box.write('project/sonata.toml', `${box.read('project/sonata.toml')}\n[models.lost]\nharness = "pie"\nid = "x"\n`);
  const { checks } = JSON.parse((await box.run(['doctor', '--json'])).stdout);
  expect(checks.filter(({ name }) => name.startsWith('pi'))).toMatchObject([
    { name: 'pi version', ok: true, detail: '1.11.0' },
    ...checks.filter(({ name }) => /^pi (?!version)/.test(name)).map(() => ({ ok: true })),
    { name: 'pie', ok: false, fix: expect.stringContaining('[harnesses.pie]') },
  ]);
});
