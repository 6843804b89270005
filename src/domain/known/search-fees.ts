// The list prices of web searches, which the catalog lacks.

interface SearchFee {
  readonly model: RegExp;
  readonly usd: number;
  /** It is charged once, however many searches the call runs. */
  readonly isPerCall?: boolean;
}

/** Anthropic's and OpenAI's. */
const USUAL_USD = 0.01;

/** The first that fits applies. */
const OTHER_FEES: readonly SearchFee[] = [
  { model: /gemini-[12]\./i, usd: 0.035, isPerCall: true },
  { model: /gemini/i, usd: 0.014 },
  { model: /grok/i, usd: 0.005 },
];

export const DEAREST_SEARCH_USD = Math.max(USUAL_USD, ...OTHER_FEES.map(({ usd }) => usd));

export function searchFeesUsd(modelId: string, searches: number): number {
  const { usd = USUAL_USD, isPerCall } = OTHER_FEES.find(({ model }) => model.test(modelId)) ?? {};
  return usd * (isPerCall ? Math.min(1, searches) : searches);
}
