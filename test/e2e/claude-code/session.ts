import { anthropic } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';

const REVIEW_TIERS = '[tiers.review]\nsimple = ["first"]\ncomplex = ["second"]';

/** A machine with agents for code and review, routed by `route`, and no router running. */
export async function prepared(route = ['route', 'on', '--global']) {
  const box = sandbox();
  const setup = await configure(box, undefined, REVIEW_TIERS);
  await box.sonata(['sync']);
  if (route.length > 0) await box.sonata(route);
  return { box, ...setup };
}

export const task = (subagent_type, extra = {}) => ({
  subagent_type,
  description: 'Do the task',
  prompt: 'Do it.',
  run_in_background: false,
  ...extra,
});

/** Claude hands a task to `agent`. Only sonata's settings point the client at the router. */
export function delegate({ box, claude }, agent, { input = {}, ...options } = {}) {
  claude.script(anthropic.calls('Agent', task(agent, input)), anthropic.says('Done.'));
  return box.claude('Delegate.', { anthropicUrl: claude.url, ...options });
}

/** The conversation in a gateway's last request, as text. */
export const lastSeenBy = (gateway) => JSON.stringify(gateway.requests.at(-1).body.messages);

export const notices = ({ events }) => JSON.stringify(events.filter(({ type }) => type === 'system'));
