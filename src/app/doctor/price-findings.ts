// Work that a cap cannot see, as both `doctor` and `init` report it.
import { providerNamed, providerOf } from '../../domain/known/providers.js';
import { hasCap, hasTeamCap } from '../../domain/money/caps.js';
import {
  isFlatRate,
  termsOf,
  type PaymentTerms,
  type TermsByConfig,
  type TermsContext,
} from '../../domain/money/terms.js';
import type { TeamCaps } from '../../ports/index.js';
import { servedModels, type ServedModel } from '../agents/served-models.js';
import { failure, listOf, note, orFine, run, setLine, type Finding } from './finding.js';

interface PriceContext extends TermsContext {
  readonly team: TeamCaps | undefined;
}

type Priced = ServedModel & TermsByConfig;

function isUnpriced({ gateway }: ServedModel, terms: PaymentTerms): boolean {
  const { priceList } = terms;
  const reportsCost = priceList?.source !== 'config' && providerNamed(providerOf(gateway))?.reportsCost === true;
  return (
    !isFlatRate(terms) && !reportsCost && (priceList?.price.input === undefined || priceList.price.output === undefined)
  );
}

const keysOf = (models: readonly ServedModel[]): string => listOf(models.map(({ key }) => key));

function unpricedModels(models: readonly Priced[], { source, machine, catalog, team }: PriceContext): Finding[] {
  const unpriced = models.filter((model) => isUnpriced(model, model.own));
  const [first] = unpriced;
  if (!first) return [];
  const fix = [
    !catalog && 'Run `sonata catalog update`, or write the price yourself.',
    setLine(source.path, ['models', first.key], 'price = { input = <rate>, output = <rate> }'),
    `Rates are dollars per million tokens, and 0 if free.${unpriced.length > 1 ? ' Do the same for the others.' : ''}`,
  ]
    .filter(Boolean)
    .join(' ');
  const detail = `no full price is known for ${keysOf(unpriced)}`;
  const isConfigCapped = hasCap(source) || hasCap(machine);
  return isConfigCapped || hasTeamCap(team)
    ? [
        failure(
          'prices',
          `${detail}, so the ${isConfigCapped ? '[budget]' : "team's"} cap does not limit that work`,
          fix,
        ),
      ]
    : [note('prices', `${detail}, so that work shows as unpriced`, fix)];
}

function unvouchedPrices(models: readonly Priced[], { machine, team }: PriceContext): Finding[] {
  const differing = models.filter((model) => model.own !== model.machine && !isUnpriced(model, model.own));
  if (!(hasCap(machine) || hasTeamCap(team)) || differing.length === 0) return [];
  const detail = hasCap(machine)
    ? `the machine's cap counts the higher of this project's price and its own for ${keysOf(differing)}`
    : `the team's cap counts the higher of this project's price and the machine's for ${keysOf(differing)}`;
  const fix = `To go by the project's alone, check them in its sonata.toml. ${run('sonata auth trust --project')}`;
  return [note('project prices', detail, fix)];
}

export function priceFindings(context: PriceContext): readonly Finding[] {
  const models = servedModels(context.source.config).map((model) => ({
    ...model,
    ...termsOf({ gateway: model.gateway, modelId: model.native.id, price: model.price }, context),
  }));
  if (models.length === 0) return [];
  const findings = [...unpricedModels(models, context), ...unvouchedPrices(models, context)];
  return orFine(findings, 'prices', 'every model has a price or is covered by a plan');
}
