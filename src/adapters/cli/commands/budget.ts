import type { SpendPorts } from '../../../app/reports/spend-today.js';
import { command, type Command, type Context } from '../command.js';

/** The catalog is slow to load, and needed only after an edit. */
export const spendPorts = async (ports: Context['ports']): Promise<SpendPorts> => ({
  ...(await ports('capRecords', 'clock', 'configFiles', 'credentials', 'store')),
  catalog: { models: async () => (await ports('catalog')).catalog.models() },
});

const confirm = command({
  name: 'budget confirm',
  summary: 'Accept caps that rose, and prices that fell, while agents were at work',
  details: "It covers the machine config and this project's. `sonata status` shows the changes that are waiting.",
  examples: [['sonata budget confirm', 'After raising `daily_usd` with agents running']],
  run: async (_, { ports, cwd }) =>
    (await import('../../../app/budget/confirm.js')).confirmBudget(await spendPorts(ports), cwd, process.env),
  view: ({ confirmed }) =>
    confirmed.length === 0
      ? "Nothing awaits confirmation. The caps and prices in the machine config and this project's are in force."
      : ['Confirmed:', ...confirmed.map((change) => `  ${change}`)].join('\n'),
});

export const budgetCommands: readonly Command[] = [confirm];
