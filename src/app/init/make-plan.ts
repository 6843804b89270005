import { inOrder, type Step } from './plan.js';
import { chooseAutoRoute } from './steps/auto-route.js';
import { chooseBudget, noteUncappedWork } from './steps/budget.js';
import { fetchCatalog, fillInFacts } from './steps/catalog.js';
import { dropGivenModels } from './steps/drop.js';
import { markNewFiles, planAgentFiles, planConfigs, planGuidance, planSkill } from './steps/files.js';
import { addHarnessModels, discoverHarnessModels } from './steps/harnesses.js';
import { connectGateways } from './steps/keys.js';
import { nameLocalServers, readLocalWindows } from './steps/local-servers.js';
import { connectLogins, setGivenSources } from './steps/logins.js';
import { migrate } from './steps/migrate.js';
import { chooseModels } from './steps/models.js';
import { choosePort } from './steps/port.js';
import { chooseProviders } from './steps/providers.js';
import { chooseRouting, planAllowList, planRouting, planStatusLine, setRouter } from './steps/settings.js';
import { chooseTakeovers } from './steps/takeovers.js';
import { chooseTiers } from './steps/tiers.js';

/** Each of these may edit the config. */
const DECISIONS: readonly Step[] = [
  migrate,
  setRouter,
  choosePort,
  discoverHarnessModels,
  chooseProviders,
  setGivenSources,
  connectGateways,
  nameLocalServers,
  connectLogins,
  fetchCatalog,
  fillInFacts,
  chooseModels,
  readLocalWindows,
  addHarnessModels,
  chooseTiers,
  chooseAutoRoute,
  chooseTakeovers,
  dropGivenModels,
  chooseBudget,
  noteUncappedWork,
  chooseRouting,
];

/** These work out which files the finished config calls for. */
const CONSEQUENCES: readonly Step[] = [
  planConfigs,
  planAgentFiles,
  planSkill,
  planGuidance,
  planAllowList,
  planStatusLine,
  planRouting,
  markNewFiles,
];

export const makePlan = inOrder([...DECISIONS, ...CONSEQUENCES]);
