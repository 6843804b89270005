import type { AccessList, GatewayAccess } from '../../../app/auth/manage-keys.js';
import { columns } from '../../terminal/table.js';

function keysOf({ keys, variable, hasKeyCommand, logins }: GatewayAccess): string {
  const stored = keys.length > 1 ? keys.map((key, index) => `${index + 1}: ${key}`) : keys.map((key) => `key ${key}`);
  const fromVariable = variable ? [`$${variable.name}${variable.isSet ? '' : ' (not set here)'}`] : [];
  return [...logins, ...(hasKeyCommand ? ['api_key_command'] : []), ...fromVariable, ...stored].join(', ') || 'no key';
}

export function accessView({ gateways, trustedProjects }: AccessList): string {
  const rows = gateways.map((access) => [
    access.gateway,
    keysOf(access),
    access.trusted.length > 0 ? `trusted at ${access.trusted.join(', ')}` : '',
  ]);
  return [
    rows.length > 0 ? columns(rows) : 'No keys are stored. Add one with `sonata auth add <gateway>`.',
    ...trustedProjects.map((path) => `Prices trusted: ${path}`),
  ].join('\n');
}
