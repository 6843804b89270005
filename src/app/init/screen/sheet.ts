// A plan in the words of the one screen.
import { formatCandidate } from '../../../domain/config/effort.js';
import { tiersOf } from '../../../domain/config/tiers.js';
import { isFlatRate, termsFor } from '../../../domain/money/terms.js';
import type { Config, ModelCatalog, Sheet, SheetRow } from '../../../ports/index.js';
import { servedModels } from '../../agents/served-models.js';
import { listOf } from '../../doctor/finding.js';
import { budgetInWords } from '../../wording/budget-in-words.js';
import { configOf, draftOf, type Plan, type Session } from '../plan.js';
import { ratesInWords } from '../stock.js';
import { alikeRoles } from './ask-tiers.js';
import type { Part, ShortPath } from './parts.js';

/** For a row that should keep to one line. */
const few = (names: readonly string[], most = 3): string =>
  names.length > most + 1 ? `${names.slice(0, most).join(', ')} and ${names.length - most} more` : names.join(', ');

function priceOf(config: Config, key: string, catalog: ModelCatalog | undefined): string {
  const model = servedModels(config).find((each) => each.key === key);
  if (!model) return `through ${config.models.get(key)?.harness?.name ?? 'a harness'}`;
  const terms = termsFor({ gateway: model.gateway, modelId: model.native.id, price: model.price }, catalog);
  return isFlatRate(terms) ? 'in your plan' : ratesInWords(terms.priceList?.price);
}

async function tiersRow(plan: Plan, { catalog }: Session): Promise<Pick<SheetRow<Part>, 'table' | 'text'>> {
  const [usual, ...apart] = alikeRoles(plan);
  if (!usual) return { text: 'none' };
  const models = await catalog.models();
  const table = tiersOf(usual.lists).flatMap((tier) => {
    const [first, ...rest] = usual.lists[tier] ?? [];
    const then = rest.length > 0 ? `then ${rest.length} more` : '';
    return first ? [[tier, formatCandidate(first), priceOf(configOf(plan), first.key, models), then]] : [];
  });
  const others = apart.length > 0 ? ` Ranked differently: ${listOf(apart.flatMap(({ roles }) => roles))}.` : '';
  return { table, text: `Prices are per million tokens.${others}` };
}

const PLACES = { project: 'this project', machine: 'every project' };

function takeoversOf({ drafts }: Plan): string {
  const { judge, explore, generalPurpose, whenLimited } = drafts.machine.config.claude ?? {};
  const uses = [
    judge && 'safety checks',
    explore && 'Explore',
    generalPurpose && 'general-purpose',
    whenLimited && 'usage limit',
  ];
  return uses.filter(Boolean).join(', ') || 'none';
}

/** Each file, or its folder where that is sonata's or Claude Code's own. */
function filesOf({ changes }: Plan, shortPath: ShortPath): string {
  const placeOf = (path: string): string =>
    shortPath(path).replace(/^(.*?(?:^|\/)(?:\.claude|\.git)\/|.*\/sonata\/).*/, '$1');
  const places = new Set(changes.map(({ path }) => placeOf(path)));
  const deleted = changes.filter(({ action }) => action === 'delete').length;
  return ([...places].join(', ') || 'all up to date') + (deleted > 0 ? `. Old agents to delete: ${deleted}` : '');
}

export async function sheetOf(plan: Plan, session: Session, shortPath: ShortPath): Promise<Sheet<Part>> {
  const config = configOf(plan);
  const models = [...config.models.values()];
  const providers = [...config.gateways.keys()].map((name) => {
    const source = plan.keySources.get(name);
    return source ? `${name} (key from ${source})` : name;
  });
  const routing = plan.routing
    ? `Claude Code goes through sonata in ${PLACES[plan.routing]}. The cost: it turns Remote Control off there.`
    : 'left as it is. `sonata code` starts a routed session.';
  const row = (value: Part, text: string): SheetRow<Part> => ({
    value,
    label: value.replace(/^./, (first) => first.toUpperCase()),
    text,
  });
  return {
    title: 'Set up sonata like this?',
    accept: plan.changes.length > 0 ? 'Yes, write it' : 'Yes, leave it as it is',
    rows: [
      row('providers', few(providers, 2) || 'none'),
      row('models', few(models.map(({ key, native, harness }) => native?.id ?? harness?.id ?? key))),
      { ...row('tiers', ''), ...(await tiersRow(plan, session)) },
      row('roles', listOf(Object.keys(config.tiers))),
      row('caps', budgetInWords(config.budget) || 'none'),
      row('routing', routing),
      row('scope', `${PLACES[plan.scope]} (${shortPath(draftOf(plan).path)})`),
      row('harnesses', [...new Set(models.flatMap(({ harness }) => harness?.name ?? []))].join(', ') || 'none'),
      row('auto-routing', config.autoRoute ? `Jev at ${new URL(config.autoRoute.baseUrl).host} picks the tier` : 'off'),
      row('takeovers', takeoversOf(plan)),
      row('files', filesOf(plan, shortPath)),
      ...(plan.notes.length > 0
        ? [{ ...row('notes', plan.notes.join('\n')), label: `Notes (${plan.notes.length})` }]
        : []),
    ],
  };
}
