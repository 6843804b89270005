export { bareCandidates, type BareCandidate } from './bare-candidates.js';
export { frontierOf, kneeOf, wastefulTailOf, type Point } from './frontier.js';
export { scoreOf, type ScoreContext } from './match.js';
export type { Entry, Preferences } from './orders.js';
export { rankEntries, type FrontierPoint, type RankedCandidate, type Ranking } from './rank-entries.js';
export { rankModels, type RankingRequest } from './rank-models.js';
