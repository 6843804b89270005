// What Claude Code asks of the server in auto mode.
import * as t from 'io-ts';
import type { AutoModeRules, MessagesRequest, RuleList } from '../../ports/index.js';

export const SAFEGUARD_TYPE = 'dangerous_tool_use';
export const RULE_LISTS: readonly RuleList[] = ['environment', 'hard_deny', 'soft_deny', 'allow'];
const DEFAULTS = '$defaults';

const prose = t.array(t.string);
const permissions = t.array(t.union([t.string, t.type({ rule: t.string })]));

const Context = t.partial({
  permission_mode: t.unknown,
  platform: t.unknown,
  live_cwd: t.unknown,
  home_dir: t.unknown,
  git_state: t.unknown,
  trusted_directories: t.unknown,
  rules: t.partial({ deny: permissions }),
  auto_mode: t.partial({ environment: prose, hard_deny: prose, soft_deny: prose, allow: prose }),
});
export type SafeguardContext = t.TypeOf<typeof Context>;

const Safeguard = t.type({ type: t.literal(SAFEGUARD_TYPE), classifier_context: Context });

/** Nothing for a request that asks for no verdicts, or asks in a form whose rules cannot be read. */
export const safeguardOf = ({ safeguards }: MessagesRequest): SafeguardContext | undefined =>
  Array.isArray(safeguards) ? safeguards.find(Safeguard.is)?.classifier_context : undefined;

export const denyRules = ({ rules }: SafeguardContext): string[] =>
  rules?.deny?.map((entry) => (typeof entry === 'string' ? entry : entry.rule)) ?? [];

/** The client sends an empty list where the user has set none, and then its own rules hold. */
const written = ({ auto_mode }: SafeguardContext, list: RuleList): readonly string[] =>
  auto_mode?.[list]?.length === 0 ? [DEFAULTS] : (auto_mode?.[list] ?? []);

export const needsDefaults = (context: SafeguardContext): boolean =>
  RULE_LISTS.some((list) => written(context, list).includes(DEFAULTS));

export function rulesInForce(context: SafeguardContext, defaults: AutoModeRules | undefined): AutoModeRules {
  const expand = (list: RuleList): readonly string[] =>
    (context.auto_mode?.[list] ? written(context, list) : [DEFAULTS]).flatMap((rule) =>
      rule === DEFAULTS ? (defaults?.[list] ?? []) : rule,
    );
  return {
    environment: expand('environment'),
    hard_deny: expand('hard_deny'),
    soft_deny: expand('soft_deny'),
    allow: expand('allow'),
  };
}
