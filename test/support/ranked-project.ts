export const SCORES = [
  { model: 'flash', effort: 'default', score: 40, costPerTaskUsd: 0.1 },
  { model: 'big', effort: 'low', score: 50, costPerTaskUsd: 1 },
  { model: 'big', effort: 'high', score: 70, costPerTaskUsd: 5, isDefault: true },
];

/** A config as a person keeps one, for the models of `SCORES` and one that is unscored. */
export const RANKED_CONFIG = `# mine
[native.gateways.acme]
base_url = "http://127.0.0.1:9/v1"

[models]
flash = { gateway = "acme", id = "flash" }
big = { gateway = "acme", id = "big", price = { input = 1.50 } }
kimi = { harness = "opencode", id = "openrouter/moonshotai/kimi-k3" }

[tiers.code]
simple  = [ 'flash', 'kimi' ] # cheap first
complex = ["big@high"]
`;

/** The same, with no harness-only model. */
export const ROUTED_CONFIG = RANKED_CONFIG.replace(/kimi = .*/, 'kimi = { gateway = "acme", id = "kimi" }');
