// Config

export { decodeConfig } from './config/decode.js';
export { formatCandidate, LEVELS, nearestLevel, parseCandidate } from './config/effort.js';
export { formatKeyPath, type ConfigProblem } from './config/problem.js';
export { configSchema } from './config/schema.js';
export { surroundingsOf, type Surroundings } from './config/surroundings.js';

// Trust and delegation
export { parseAgentName, type AgentName } from './config/agent-name.js';
export { distrust, type TrustQuestion } from './config/trust.js';
export { accessFor, type AccessRequest } from './delegation/access.js';
export { generatedAgents, type TierAgent } from './delegation/agents.js';
export { mayStart } from './delegation/delegation.js';

// Ranking
export { bareCandidates, type BareCandidate } from './ranking/bare-candidates.js';
export type { Entry, Preferences } from './ranking/orders.js';
export { rankEntries, type RankedCandidate, type Ranking } from './ranking/rank-entries.js';
export { rankModels, type RankingRequest } from './ranking/rank-models.js';
export { trialFrontier, trialOrder } from './ranking/trial-order.js';
export { compareScores, trialScores, type Comparison, type TrialScore } from './ranking/trial-scores.js';

// Money
export { formatUsd, toNanos, toUsd } from './money/amounts.js';
export { Bill, type BillContext, type CallBounds, type CallRecord } from './money/bill.js';
export { checkCaps, metersOf, type CapRefusal, type Meter } from './money/caps.js';
export { NO_USAGE, ratesAt, valueAt, worstCaseAt, type PriceList, type Valuation } from './money/pricing.js';
export {
  termsFor,
  termsOf,
  type Offer,
  type PaymentTerms,
  type TermsByConfig,
  type TermsContext,
} from './money/terms.js';
export { dimensionsFor, usageReport, type UsageReport, type UsageRow } from './money/usage-report.js';
export { GROUPINGS, type Grouping } from './money/groupings.js';
export type { UsageTotals } from './money/usage-totals.js';

// Auto-routing
export { chooseDecisionModel, type ChosenModel } from './classifier/decision-model.js';
export { judge, type JudgedTier } from './classifier/decision.js';

// Routing
export type { Assignment, Caller, RouterPorts } from './routing/context.js';
export { COOL_DOWN_MS, CoolDowns as Rests, type KeyedRoute } from './routing/cool-downs.js';
export { resolveModel, type CandidateList } from './routing/model-name.js';
export { isWorthRetrying, statusOf, type Refusal } from './routing/refusal.js';
export type { Incoming, ReplySink, Routed } from './routing/turn.js';
export { createRouter, type Reply, type RouteOptions, type Router } from './routing/router.js';
export { routeOf, type Cause, type Route } from './routing/routes.js';
export { TierWalk, type Affinity, type Demand } from './routing/tier-walk.js';
export { refusalFor as verdictOn, type NoAnswer } from './routing/no-answer.js';

// The ports that the library takes, and their data
export type {
  Attempt,
  AttemptFilter,
  AttemptStart,
  Balances,
  AutoModeRules,
  Block,
  CallFailure,
  CallOutcome,
  CallSuccess,
  Candidate,
  CapRecords,
  CapState,
  Catalog,
  CauseKind,
  Classifier,
  ClassifierFailure,
  ClassifierHost,
  ClientRules,
  Clock,
  Config,
  ConfigFiles,
  Credentials,
  Decision,
  DecisionModel,
  DecisionScores,
  DeviceCode,
  Dimension,
  DownloadProgress,
  Effort,
  FailureKind,
  Folded,
  GatewayConfig,
  Gateways,
  Group,
  KeysByName,
  Level,
  LoadedConfig,
  Login,
  LoginAccess,
  LoginFailure,
  LoginPlace,
  Logins,
  Message,
  MessagesRequest,
  ModelCall,
  ModelCatalog,
  ModelConfig,
  Nanos,
  Needs,
  Patience,
  Price,
  Problem,
  Rates,
  ReplyEvent,
  Reservation,
  Result,
  Role,
  RoleTiers,
  RouterSettings,
  Scope,
  ScoreBoard,
  ScoreRow,
  SessionRecord,
  Sessions,
  Settlement,
  StopReason,
  Store,
  Target,
  Tier,
  TierAnswer,
  TierQuestion,
  Tool,
  TrustGrants,
  Usage,
  Worker,
  WholeTask,
} from '../ports/index.js';
