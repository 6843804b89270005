/** An endpoint that only a flat-rate plan reaches. */
export interface Plan {
  /** The catalog provider with the same models' pay-as-you-go prices. The catalog lists plans at $0. */
  readonly listProvider?: string;
}

const PLANS: readonly (readonly [endpoint: RegExp, listProvider?: string])[] = [
  [/^opencode\.ai\/(zen|inference)\/go\//, 'opencode-go'],
  [/^api\.z\.ai\/api\/coding\//, 'zai'],
  [/^open\.bigmodel\.cn\/api\/coding\//, 'zhipuai'],
  [/^(coding-intl\.dashscope|token-plan\.[\w-]+\.maas)\.aliyuncs\.com\//, 'alibaba'],
  [/^coding\.dashscope\.aliyuncs\.com\//, 'alibaba-cn'],
  [/^ark\.cn-beijing\.volces\.com\/api\/(coding|plan)\//, 'volcengine'],
  [/^token-plan-[\w-]+\.xiaomimimo\.com\//, 'xiaomi'],
  [/^api\.stepfun\.ai\/step_plan\//, 'stepfun-ai'],
  [/^api\.stepfun\.com\/step_plan\//, 'stepfun'],
  [/^api\.kimi\.(com|ai)\/coding\//],
  [/^api\.lkeap\.cloud\.tencent\.com\/(coding|plan)\//],
  [/^coding-plan-endpoint\.kuaecloud\.net\//],
];

export function planAt(baseUrl: string): Plan | undefined {
  const { protocol, host, pathname } = new URL(baseUrl);
  const plan = protocol === 'https:' && PLANS.find(([endpoint]) => endpoint.test(`${host}${pathname}/`));
  return plan ? { listProvider: plan[1] } : undefined;
}
