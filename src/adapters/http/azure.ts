import type { HeaderValues } from '../../ports/index.js';

const AZURE_HOST =
  /\.((openai|cognitiveservices|services\.ai|api\.cognitive)\.(azure|microsoft)\.(com|us|cn)|azure-api\.net)$/;
/** An Entra token is a JWT, and no key is. */
const TOKEN = /^eyJ[\w-]*\.[\w-]+\.[\w-]+$/;

/** `headers` with the key where Azure reads it: a resource's key in `api-key`, and an Entra token as a bearer. */
export function withAzureKey(headers: HeaderValues, baseUrl: string, key: string | undefined): HeaderValues {
  if (!key || !/azure|microsoft|\/openai\/deployments\//.test(baseUrl)) return headers;
  const { hostname, pathname } = new URL(baseUrl);
  // A company's proxy under its own name keeps Azure's paths, and may read either header.
  if (!AZURE_HOST.test(hostname))
    return pathname.includes('/openai/deployments/') && !TOKEN.test(key) ? { ...headers, 'api-key': key } : headers;
  const without = (name: string): HeaderValues =>
    Object.fromEntries(Object.entries(headers).filter(([other]) => other !== name));
  return TOKEN.test(key)
    ? { ...without('x-api-key'), authorization: `Bearer ${key}` }
    : { ...without('authorization'), 'api-key': key };
}
