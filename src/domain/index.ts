export type * from '../ports/index.js';
export { autoAgents, generatedAgents, tierAgents, type TierAgent } from './delegation/agents.js';
export * from './classifier/decision.js';
export * from './classifier/decision-model.js';
export * from './config/index.js';
export * from './delegation/delegation.js';
export * from './delegation/access.js';
export * from './config/effort.js';
export * from './money/amounts.js';
export * from './money/bill.js';
export * from './money/caps.js';
export * from './money/pricing.js';
export {
  isSubscription,
  termsFor,
  termsOf,
  type TermsByConfig,
  type Offer,
  type PaymentTerms,
  type TermsContext,
} from './money/terms.js';
export * from './money/usage-report.js';
export * from './money/usage-totals.js';
export * from './ranking/index.js';
export { COOL_DOWN_MS, CoolDowns as Rests } from './routing/cool-downs.js';
export * from './routing/model-name.js';
export * from './routing/refusal.js';
export * from './routing/routes.js';
export * from './routing/tier-walk.js';
export * from './routing/verdict.js';
export * from './config/agent-name.js';
export * from './config/trust.js';
