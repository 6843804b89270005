import { freePort } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

/** The default port may be held by the router of whoever runs the tests. */
export const PORT = await freePort();
export const USER = '.claude/settings.json';
export const LOCAL = 'project/.claude/settings.local.json';

export const configText = ({ window = 128_000, top = '' } = {}) => `${top}
[native.gateways.local]
base_url = "http://127.0.0.1:9/v1"
[models.a]
gateway = "local"
id = "a-1"
context_window = ${window}
[models.b]
harness = "pi"
id = "local/b-1"
[tiers.code]
simple = ["a@low", "b"]
complex = ["b", "a@high"]
[tiers.review]
simple = ["a"]
complex = ["a"]
`;

/** A sandbox with a machine config and `files`. */
export function machine(files = {}, config = {}) {
  const box = sandbox();
  box.write(box.machineConfig, `${configText(config)}[native.ports]\nrouter = ${PORT}\n`);
  for (const [path, text] of Object.entries(files)) box.write(path, text);
  return box;
}

export const envIn = (box, file) => JSON.parse(box.read(file)).env;
