import { withHarnesses } from '../../support/harness-path.js';
import { startGateway } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

/** A sandbox whose user has pointed the recipe's harness at a loopback gateway. `configs` are the files for that. */
export async function harnessBox(recipe) {
  const [box, gateway] = [withHarnesses(sandbox()), await startGateway()];
  box.defer(gateway.close);
  Object.assign(box.env, { MOCK_KEY: 'dummy' }, recipe.env);
  const configs = recipe.configure(box, gateway.url);
  for (const [path, text] of Object.entries(configs)) box.write(path, text);
  box.git(['init', '-q']);
  return { box, gateway, configs };
}
