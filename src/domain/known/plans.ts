import { catalogIdOf, knownProvidersAt } from './providers.js';

/** An endpoint that only a flat-rate plan reaches. */
export interface Plan {
  /** The catalog provider with the same models' pay-as-you-go prices. The catalog lists plans at $0. */
  readonly listProvider?: string;
}

/** The plans of vendors that have no row among the providers. */
export const OTHER_PLANS: readonly (readonly [vendor: string, endpoint: RegExp, listProvider?: string])[] = [
  ['Zhipu', /^open\.bigmodel\.cn\/api\/coding\//, 'zhipuai'],
  ['Alibaba', /^(coding-intl\.dashscope|token-plan\.[\w-]+\.maas)\.aliyuncs\.com\//, 'alibaba'],
  ['Alibaba', /^coding\.dashscope\.aliyuncs\.com\//, 'alibaba-cn'],
  ['Volcengine', /^ark\.cn-beijing\.volces\.com\/api\/(coding|plan)\//, 'volcengine'],
  ['Xiaomi', /^token-plan-[\w-]+\.xiaomimimo\.com\//, 'xiaomi'],
  ['StepFun', /^api\.stepfun\.ai\/step_plan\//, 'stepfun-ai'],
  ['StepFun', /^api\.stepfun\.com\/step_plan\//, 'stepfun'],
  ['Kimi', /^api\.kimi\.(com|ai)\/coding\//],
  ['Tencent', /^api\.lkeap\.cloud\.tencent\.com\/(coding|plan)\//],
  ['Tencent', /^tokenhub(-intl)?\.tencentmaas\.com\/plan\//],
  ['KUAE', /^coding-plan-endpoint\.kuaecloud\.net\//],
];

/** Each sells a plan and pay-as-you-go through one endpoint. */
export const SHARED_ENDPOINTS = [
  'api.minimax.io',
  'api.minimax.cn',
  'api.minimaxi.com',
  'api.synthetic.new',
  'llm.chutes.ai',
  'nano-gpt.com',
  'ollama.com',
  'api.cerebras.ai',
  'api.code.umans.ai',
];

export function planAt(baseUrl: string): Plan | undefined {
  const { protocol, host, pathname } = new URL(baseUrl);
  const known = knownProvidersAt(baseUrl).find(({ planPaths }) => planPaths?.test(`${pathname}/`));
  if (known) return { listProvider: catalogIdOf(known.name) };
  const plan = protocol === 'https:' && OTHER_PLANS.find(([, endpoint]) => endpoint.test(`${host}${pathname}/`));
  return plan ? { listProvider: plan[2] } : undefined;
}
