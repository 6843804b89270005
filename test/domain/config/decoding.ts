import { parse } from 'smol-toml';
import { decodeConfig } from '../../../src/domain/config/decode.js';
import { formatKeyPath } from '../../../src/domain/config/problem.js';

export const ACME = 'base_url = "https://gateway.acme.example/v1"';

/** A sound config, with room for more lines in each of its tables. */
export const toml = ({ top = '', gateway = ACME, model = '', tiers = '', tail = '' } = {}) => `${top}
[native.gateways.acme]
${gateway}
[models.flash]
gateway = "acme"
id = "flash-1"
${model}
[tiers.code]
simple = ["flash"]
complex = ["flash@high"]
${tiers}
${tail}`;

export function errorsOf(text, scope = 'machine') {
  const result = decodeConfig(parse(text), scope);
  return result._tag === 'Left' ? result.left.map(({ path, message }) => `${formatKeyPath(path)}: ${message}`) : [];
}

export function configOf(text, scope = 'machine') {
  const result = decodeConfig(parse(text), scope);
  if (result._tag === 'Left') throw new Error(errorsOf(text, scope).join('\n'));
  return result.right;
}
