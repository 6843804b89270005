// The router cannot serve a tier whose candidates are all harness-only, so its agent only dispatches and relays.
import { formatAgentName, type AgentName } from '../../domain/config/agent-name.js';
import type { TierAgent } from '../../domain/delegation/agents.js';

export const RELAY_MODEL = 'haiku';

export const isRelay = ({ candidates }: TierAgent): boolean => candidates.every(({ harnessOnly }) => harnessOnly);

/** `taskFile` is one word for a shell. A relay that was started as read-only stays so, whatever the config says now. */
export const relayCommand = (agent: AgentName, taskFile: string): string =>
  `sonata dispatch --tier ${formatAgentName(agent)}${agent.writes === false ? ' --permission-mode plan' : ''} --task-file ${taskFile}`;

export const isWaitCommand = (command: string): boolean => /^sonata wait [0-9a-f]+$/.test(command);

/** The router knows a relay's calls by this. */
export const RELAY_OPENING = 'You are a relay. Another model does the task in another program';

export const RELAY_PROMPT = `${RELAY_OPENING}, and you never do any of it yourself.

1. Your brief is one \`sonata dispatch\` command. Run it with Bash, once, exactly as it is.
2. While the output has a line that starts with \`RUNNING model=\` at its top, run the \`sonata wait\` command that it ends with. Bash shows that state as an error with exit code 4, but nothing has failed: never run the \`sonata dispatch\` command again.
3. Any other output is your report, whatever its exit code. Give all of it, word for word, and add nothing. That includes PAUSED: an approval is not yours to answer.

If your brief is anything but such a command, run nothing, and report: "sonata's hooks are not active in this session. Run \`sonata route on\`, or call \`sonata dispatch\` yourself."`;
