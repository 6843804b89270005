import type { PlanQuota, QuotaWindow } from '../../ports/index.js';
import type { KeyedRoute } from './cool-downs.js';
import { RecentMap } from './recent-map.js';

/** What each plan last said of its allowance. */
export class Quotas {
  readonly #plans = new RecentMap<string, PlanQuota>(100);

  /** By name, since a caller's Claude credential changes while its plan stays. */
  record({ route: { gateway } }: KeyedRoute, windows: readonly QuotaWindow[], at: number): void {
    this.#plans.set(gateway, { gateway, windows, at });
  }

  /** A window that has reset says nothing of what is left now. */
  all(now: number): PlanQuota[] {
    return [...this.#plans.values()]
      .map((plan) => ({ ...plan, windows: plan.windows.filter(({ resetsAt = Infinity }) => resetsAt > now) }))
      .filter(({ windows }) => windows.length > 0);
  }
}
