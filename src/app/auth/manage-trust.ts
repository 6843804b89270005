import { flatMap, right } from 'fp-ts/lib/Either.js';
import { parseOrigin } from '../../domain/config/trust.js';
import type { Needs, Result, TrustGrants } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { checkedConfig } from '../catalog/checked-config.js';

export interface TrustRequest {
  readonly isTrusted: boolean;
  readonly gateway?: string;
  readonly host?: string;
  /** Act on the prices of the project in this folder, not on a host. */
  readonly projectDirectory?: string;
}

export type TrustChange = { readonly gateway: string; readonly origin: string } | { readonly config: string };

type Ports = Needs<'catalog' | 'credentials' | 'configFiles'>;

async function subjectOf(ports: Ports, request: TrustRequest): Promise<Result<TrustChange>> {
  const { gateway, host, projectDirectory, isTrusted } = request;
  if (projectDirectory !== undefined && gateway === undefined) {
    const source = await checkedConfig(ports, projectDirectory);
    if (source._tag === 'Left') return source;
    if (source.right.scope === 'project') return right({ config: source.right.path });
    return fail('bad-input', 'This folder has no sonata.toml of its own, and the machine config is always trusted.');
  }
  if (gateway === undefined || host === undefined || projectDirectory !== undefined) {
    const command = `sonata auth ${isTrusted ? 'trust' : 'untrust'}`;
    return fail(
      'bad-input',
      `Name a gateway and a host, as in \`${command} acme api.acme.example\`, or give --project alone.`,
    );
  }
  const origin = parseOrigin(host);
  return origin._tag === 'Left' ? fail('bad-input', origin.left) : right({ gateway, origin: origin.right });
}

const holds = ({ origins, projects }: TrustGrants, subject: TrustChange): boolean =>
  'config' in subject
    ? projects.includes(subject.config)
    : origins.get(subject.gateway)?.includes(subject.origin) === true;

function withTrust(grants: TrustGrants, subject: TrustChange, isTrusted: boolean): TrustGrants {
  const toggle = (list: readonly string[], item: string): string[] => [
    ...list.filter((other) => other !== item),
    ...(isTrusted ? [item] : []),
  ];
  if ('config' in subject) return { ...grants, projects: toggle(grants.projects, subject.config) };
  const origins = new Map(grants.origins).set(
    subject.gateway,
    toggle(grants.origins.get(subject.gateway) ?? [], subject.origin),
  );
  return { ...grants, origins: new Map([...origins].filter(([, list]) => list.length > 0)) };
}

export async function changeTrust(ports: Ports, request: TrustRequest): Promise<Result<TrustChange>> {
  const subject = await subjectOf(ports, request);
  if (subject._tag === 'Left') return subject;
  const grants = await ports.credentials.trust();
  if (grants._tag === 'Left') return grants;
  // A typo here would leave the user believing that trust was withdrawn.
  if (!request.isTrusted && !holds(grants.right, subject.right))
    return fail('not-found', 'That was not trusted with `sonata auth trust`. `sonata auth list` shows what is.');
  const stored = await ports.credentials.changeTrust((current) => withTrust(current, subject.right, request.isTrusted));
  return flatMap(stored, () => subject);
}
