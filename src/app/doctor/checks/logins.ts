import { isLeft } from 'fp-ts/lib/Either.js';
import { loginOf, usesLogin, type LoginGateway } from '../../../domain/config/logins.js';
import type { Logins } from '../../../ports/index.js';
import { gatewaysInUse } from '../../agents/served-models.js';
import { loginInWords } from '../../auth/manage-keys.js';
import type { Check } from '../check.js';
import { failureFrom, fine, note, type Finding } from '../finding.js';

const AGAIN = 'Run `sonata doctor` again later.';

async function loginFinding(logins: Logins, gateway: LoginGateway): Promise<Finding> {
  const name = `login ${gateway.name}`;
  const login = loginOf(gateway, logins);
  if (isLeft(login)) return failureFrom(name, login.left.message, AGAIN);
  const whose = loginInWords(login.right);
  const listing = await logins.models(login.right);
  if (listing.outcome === 'listed') return fine(name, `${whose} works`);
  if (listing.outcome === 'refused') return failureFrom(name, listing.reason, AGAIN);
  return note(name, `${whose} is there, but was not tried: ${listing.reason}`, AGAIN);
}

export const checkLogins: Check = ({ logins }, { source }) =>
  Promise.all(
    (source ? gatewaysInUse(source.config) : []).flatMap((gateway) => {
      if (usesLogin(gateway)) return [loginFinding(logins, gateway)];
      const borrowed = fine(`login ${gateway.name}`, 'uses the credential of the Claude Code session that calls it');
      return gateway.auth === 'session' ? [Promise.resolve(borrowed)] : [];
    }),
  );
