import { expect, test } from '@jest/globals';
import { layer, machine, SETTINGS } from '../machine.js';

async function saved(model, path = SETTINGS) {
  const it = await machine();
  it.probes.settings = [{ path, model }];
  return it;
}

test.each(['sonata-code', 'sonata-gone-simple[1m]', 'first', 'first@high', 'first@high[1m]'])(
  '%s as the default of every session fails, unless all of them are routed',
  async (model) => {
    const it = await saved(model);
    expect(await it.says('default model')).toMatch(/^note /);
    it.layers = [layer('user', SETTINGS, {})];
    expect(await it.says('default model')).toMatch(/^FAIL .*\/model default.*\/home\/settings\.json/);
  },
);

test("Claude's names, and a project's own choice, are not reported", async () => {
  for (const it of [await saved('opus[1m]'), await saved('claude-opus-5'), await saved('first', '/work/settings.json')])
    expect(await it.says('default model')).toBe('');
});
