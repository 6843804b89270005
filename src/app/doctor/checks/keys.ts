import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import { credentialFor } from '../../../domain/config/keyring.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import { surroundingsOf, type Surroundings } from '../../../domain/config/surroundings.js';
import { isLoopback, originOf } from '../../../domain/known/origins.js';
import type { GatewayConfig, Result, StateFile } from '../../../ports/index.js';
import { gatewaysInUse } from '../../agents/served-models.js';
import type { Check } from '../check.js';
import { failure, failureFrom, fine, listOf, note, orFine, run, type Finding } from '../finding.js';

/** What keeps the router from calling a gateway, or may. */
export function accessFinding(gateway: GatewayConfig, around: Surroundings): Finding | undefined {
  const { name, baseUrl, auth } = gateway;
  const keys = credentialFor(gateway, around);
  const add = `sonata auth add ${shellWord(name)}`;
  if (keys._tag === 'Right') {
    if (keys.right.keys[0] !== undefined || isLoopback(new URL(baseUrl))) return undefined;
    return note('keys', `${name} has no key, so it is called without one`, `If it needs one, run \`${add}\`.`);
  }
  const { path } = around.source;
  if (keys.left.kind === 'untrusted') {
    const origin = originOf(baseUrl);
    const fix = `If you trust that host, run \`sonata auth trust ${shellWord(name)} ${shellWord(origin)}\`.`;
    return failure('trust', `${path} points ${name} at ${origin}, which you have not trusted`, fix);
  }
  if (auth !== 'api-key' || gateway.credentialSource === 'opencode')
    return failureFrom(
      'keys',
      `${name}: ${keys.left.message}`,
      `Mend that, or change its credential_source in ${path}.`,
    );
  const variable = around.machine?.config.gateways.get(name)?.apiKeyEnv;
  return variable
    ? failure('keys', `${name} has no key: ${variable} is not set`, `Export it, or run \`${add}\`.`)
    : failure('keys', `${name} has no key`, run(add));
}

function keyFindings(around: Surroundings): Finding[] {
  const gateways = gatewaysInUse(around.source.config).filter(({ auth }) => auth === 'api-key');
  const findings = gateways.flatMap((gateway) => accessFinding(gateway, around) ?? []);
  const ready = gateways.filter((gateway) => !accessFinding(gateway, around)).map(({ name }) => name);
  const named = (name: string): Finding[] => findings.filter((finding) => finding.name === name);
  return [
    ...(ready.length > 0 ? [fine('keys', `none is missing for ${listOf(ready)}`)] : []),
    ...named('keys'),
    ...(around.source.scope === 'project'
      ? orFine(named('trust'), 'trust', 'this project may reach its gateways')
      : []),
  ];
}

export const checkKeys: Check = async (ports, { source }) => {
  const around = source && (await surroundingsOf(ports, source));
  return around && isRight(around) ? keyFindings(around.right) : [];
};

function problemsOf(name: string, { path, isShared }: StateFile, read: Result<unknown>, remake: string): Finding[] {
  const file = shellWord(path);
  const fix = `Restore it, or run \`mv ${file} ${shellWord(`${path}.old`)}\` and then \`${remake}\`.`;
  return [
    isLeft(read) && { ...failureFrom(name, read.left.message, fix), fix },
    isShared && failure(name, `${path} is open to other users`, run(`chmod 600 ${file}`)),
  ].filter((finding) => finding !== false);
}

export const checkSecretFiles: Check = async ({ credentials, probes }) => {
  const files = [
    ['keys', () => credentials.keys(), 'sonata auth add <gateway>'],
    // What these two hold is checked where it is used.
    ['logins', () => Promise.resolve(right(undefined)), 'sonata auth login <gateway>'],
    ['team', () => Promise.resolve(right(undefined)), 'sonata team join --as NAME'],
    ['trust', () => credentials.trust(), 'sonata auth trust <gateway> <host>'],
    ['token', () => credentials.routerToken(), 'sonata sync'],
  ] as const;
  const findings: Finding[] = [];
  for (const [name, read, remake] of files) {
    const file = await probes.stateFile(name);
    // Asking for a token that is not there would make one.
    if (file.exists) findings.push(...problemsOf(`${name} file`, file, await read(), remake));
  }
  return findings;
};
