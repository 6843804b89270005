import * as t from 'io-ts';
import { parseJson } from '../system/outside-data.js';
import type { Tokens } from './stores.js';

const AUTH_CLAIM = 'https://api.openai.com/auth';
const Claims = t.partial({
  exp: t.number,
  sub: t.string,
  email: t.string,
  [AUTH_CLAIM]: t.partial({ chatgpt_account_id: t.string }),
});

/** What a JWT says of itself. It comes from the user's own file, so its signature is the provider's to check. */
function claimsOf(token = ''): t.TypeOf<typeof Claims> {
  const claims = parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  return Claims.is(claims) ? claims : {};
}

export function expiryOf({ access, expiresAt }: Tokens): number | undefined {
  const { exp } = claimsOf(access);
  return exp === undefined ? expiresAt : exp * 1000;
}

export function ownerOf({ access, idToken, accountId }: Tokens): Partial<Record<'account' | 'user' | 'email', string>> {
  const claims = { ...claimsOf(idToken), ...claimsOf(access) };
  return { account: accountId ?? claims[AUTH_CLAIM]?.chatgpt_account_id, user: claims.sub, email: claims.email };
}
