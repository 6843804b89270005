// Who gives auto mode's verdicts on the calls of sonata's agents.
import { isLeft, isRight } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../../domain/config/effort.js';
import { surroundingsOf } from '../../../domain/config/surroundings.js';
import type { LoadedConfig } from '../../../ports/index.js';
import { hasSonatasSwitch, haveClientVerdictsEnded } from '../../client/auto-mode.js';
import { AUTO_MODE_SERVER } from '../../client/client-env.js';
import { recentSafetyChecks } from '../../reports/safety-checks.js';
import { CHOOSE_JUDGE, WITHOUT_VERDICT, withoutJudge } from '../../wording/auto-mode.js';
import type { Check, ClientSetUp, DoctorPorts } from '../check.js';
import { failure, fine, listOf, note, run, type Finding } from '../finding.js';
import { anotherJudge, judgedAlike, judgeFault, judgeOf, ROOMY_JUDGE_WINDOW } from '../judge-fit.js';
import { routeOnCommand, routingLayer, unset } from './client.js';
import { accessFinding } from './keys.js';

const NAME = 'auto mode';
const RESTART = 'Then restart Claude Code.';

/** The variable's value, and the way to be rid of it. */
function switchIn({ layers }: ClientSetUp): { value: string; source: string; removal: string } | undefined {
  const layer = layers.find(({ variables }) => variables[AUTO_MODE_SERVER]);
  if (!layer) return undefined;
  const isOurs = hasSonatasSwitch(layer.variables) && layer.level !== 'environment';
  const removal = isOurs ? run('sonata sync') : unset(AUTO_MODE_SERVER, layer);
  return { value: layer.variables[AUTO_MODE_SERVER] ?? '', source: layer.source, removal };
}

async function unjudgedFindings(ports: DoctorPorts, client: ClientSetUp): Promise<Finding[]> {
  const now = ports.clock.now();
  const [routed, set] = [routingLayer(client), switchIn(client)];
  if (haveClientVerdictsEnded(now)) {
    const stale =
      set?.value === '0' &&
      `${AUTO_MODE_SERVER} is 0 in ${set.source}, which keeps Anthropic's verdicts from your own conversation`;
    return [
      note(NAME, withoutJudge(now), CHOOSE_JUDGE),
      ...(stale ? [note(NAME, stale, `${set.removal} ${RESTART}`)] : []),
    ];
  }
  // With routing off, `sonata code` sets the variable unless the user has.
  if (set ? set.value === '0' : !routed) {
    // Reading a ledger that is not there would make one.
    const { exists, unwritable } = await ports.probes.stateFile('ledger');
    const checks = exists && !unwritable ? await recentSafetyChecks(ports) : undefined;
    return [note(NAME, withoutJudge(now, checks), CHOOSE_JUDGE)];
  }
  const isDefault = client.files.find(({ defaultMode }) => defaultMode)?.defaultMode === 'auto';
  const steps = [set?.removal, routed && run(routeOnCommand(routed))].filter(Boolean).join(' ');
  const detail = `no judge, and ${AUTO_MODE_SERVER} is not 0, so ${WITHOUT_VERDICT}`;
  return [(isDefault ? failure : note)(NAME, detail, `${CHOOSE_JUDGE} Or: ${steps}`)];
}

async function judgeFindings(ports: DoctorPorts, machine: LoadedConfig, source: LoadedConfig): Promise<Finding[]> {
  const model = judgeOf(machine.config);
  if (!model) return [];
  const another = anotherJudge(machine.path);
  const around = await surroundingsOf(ports, machine);
  const access = isRight(around) && model.gateway.auth !== 'session' && accessFinding(model.gateway, around.right);
  const fault = judgeFault(model);
  const { contextWindow } = model.native;
  const rules = await ports.clientRules.defaults();
  const alike = judgedAlike(model, [source.config, machine.config]);
  return [
    access && { ...access, name: 'judge' },
    fault !== undefined && failure('judge', fault, another),
    fault === undefined &&
      contextWindow < ROOMY_JUDGE_WINDOW &&
      note('judge', `${model.key} holds ${contextWindow} tokens, so a long task or call may get no verdict`, another),
    isLeft(rules) &&
      failure(
        'judge',
        `it gives no verdict without Claude Code's rules: ${rules.left.message}`,
        'See that `claude auto-mode defaults` runs.',
      ),
    alike.length > 0 &&
      note('judge', `${model.key} judges its own calls, since that model is in a tier as ${listOf(alike)}`, another),
  ].filter((finding) => finding !== false && finding !== undefined);
}

export const checkAutoMode: Check = async (ports, { client, source }) => {
  const machine = await ports.configFiles.machine();
  if (!source || (!isRight(machine) && machine.left.kind !== 'no-config')) return [];
  const judge = isRight(machine) && machine.right.config.claude?.judge;
  if (!judge) return unjudgedFindings(ports, client);

  const [name, set] = [formatCandidate(judge), switchIn(client)];
  const finding =
    set?.value === '0'
      ? note(
          NAME,
          `${AUTO_MODE_SERVER} is 0 in ${set.source}, which leaves the judge ${name} unused`,
          `${set.removal} ${RESTART}`,
        )
      : fine(NAME, `${name} judges the calls of sonata's agents, and Anthropic those of Claude`);
  return [finding, ...(await judgeFindings(ports, machine.right, source))];
};
