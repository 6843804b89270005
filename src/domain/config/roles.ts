// The roles that a config adds or rewords.
import type { Config, Role, RoleConfig } from '../../ports/index.js';
import { isReadOnly, KNOWN_ROLES, ROLES } from '../known/roles.js';
import { formatAgentName, isRoleName, loosely, type AgentName } from './agent-name.js';
import { usable } from './containers.js';
import type { WrittenConfig, WrittenRole } from './grammar.js';
import { alternatives, formatKeyPath, quote, type KeyPath } from './problem.js';
import { projectPromptRefusal } from './prompt-path.js';
import { resolveEach, type Reading } from './reading.js';
import { TIERS } from './tiers.js';

const GRANT_KEYS = ['skills', 'mcp_tools'] as const;

/** A table of the machine config that holds nothing else is for the role of that name in projects. */
const onlyGrants = (written: WrittenRole): boolean =>
  GRANT_KEYS.some((key) => key in written) && !['description', 'prompt', 'writes'].some((key) => key in written);

const isWrittenReadOnly = (role: Role, written: WrittenRole): boolean =>
  isReadOnly({ role, writes: written.writes ?? false });

/** What a project config grants its read-only roles, which only the machine config can. */
export const grantsToReadOnly = ({ roles }: WrittenConfig): KeyPath[] =>
  [...(roles ?? [])].flatMap(([role, written]) =>
    written && isWrittenReadOnly(role, written)
      ? GRANT_KEYS.filter((key) => written[key]).map((key) => ['roles', role, key])
      : [],
  );

function resolveRole(role: Role, written: WrittenRole, { scope, report }: Reading): RoleConfig {
  const builtIn = KNOWN_ROLES.get(role);
  if (builtIn?.isReadOnly === written.writes && builtIn)
    report(
      ['roles', role, 'writes'],
      `${role} is a built-in role that ${builtIn.isReadOnly ? 'is read-only' : 'writes'}, and stays so. Remove this line, or add a role under another name.`,
    );
  if (!builtIn && !(scope === 'machine' && onlyGrants(written))) {
    if (written.description === undefined)
      report(['roles', role, 'description'], 'is missing. Add it: what the role does, by which Claude picks it.');
    if (written.prompt === undefined)
      report(['roles', role, 'prompt'], `is missing. Add it: the file with its instructions, such as "${role}.md".`);
  }
  const refusal = scope === 'project' && written.prompt ? projectPromptRefusal(written.prompt) : undefined;
  if (refusal) report(['roles', role, 'prompt'], refusal);

  const writes = !isWrittenReadOnly(role, written);
  const mayGrant = writes || scope === 'machine';
  return {
    description: written.description ?? undefined,
    prompt: written.prompt ?? undefined,
    writes,
    skills: mayGrant && written.skills ? usable(written.skills) : undefined,
    mcpTools: mayGrant && written.mcp_tools ? usable(written.mcp_tools) : undefined,
  };
}

function refuseLookAlikes(roles: Iterable<Role>, { report }: Reading): void {
  const owners = new Map<string, Role>();
  for (const role of new Set([...ROLES, ...roles])) {
    const names = [undefined, 'auto' as const, ...TIERS].map((tier) => loosely(formatAgentName({ role, tier })));
    const other = names.map((name) => owners.get(name)).find(Boolean);
    if (other) report(['roles', role], `Claude Code could take its agents for those of ${other}. Rename it.`);
    for (const name of names) owners.set(name, role);
  }
}

export function resolveRoles({ roles }: WrittenConfig, reading: Reading): Config['roles'] {
  if (!roles) return undefined;
  refuseLookAlikes([...roles.keys()].filter(isRoleName), reading);
  return resolveEach(roles, (role, written) => resolveRole(role, written, reading));
}

/** Refuses the mention at `path` of a role that is neither built in nor declared. */
export function requireRole(path: KeyPath, role: Role, { roles }: WrittenConfig, { report }: Reading): void {
  const written = roles?.get(role);
  if (roles === null || written === null || KNOWN_ROLES.has(role) || (written && !onlyGrants(written))) return;
  const hint = written ? '' : alternatives(role, new Set([...ROLES, ...(roles?.keys() ?? [])]));
  const table = formatKeyPath(['roles', role]);
  report(path, `${quote(role)} is not a role.${hint} Correct it, or give [${table}] a description and a prompt.`);
}

/** The built-in roles, and then those that the config adds. */
export const rolesOf = ({ roles }: Pick<Config, 'roles'>): Role[] => [
  ...new Set([...ROLES, ...[...(roles ?? [])].filter(([, { prompt }]) => prompt).map(([role]) => role)]),
];

/** The agent with what the config says of its role, if that is not built in. */
export const asDeclared = ({ roles }: Pick<Config, 'roles'>, agent: AgentName): AgentName =>
  KNOWN_ROLES.has(agent.role) ? agent : { ...agent, writes: roles?.get(agent.role)?.writes ?? false };

export type RoleGrants = Pick<RoleConfig, 'skills' | 'mcpTools'>;

/** What the machine config gives a role that writes is never given to a project's read-only one of that name. */
export function grantsOf(agent: AgentName, config: Config, machine: Config | undefined): RoleGrants {
  if (!isReadOnly(agent)) return config.roles?.get(agent.role) ?? {};
  const granted = machine?.roles?.get(agent.role);
  return granted && !granted.writes ? granted : {};
}
