// Asks each server that the user runs what it serves. That calls no model, and loads one only for `--live`.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { commandKey, extrasFor } from '../../../domain/config/extras.js';
import { credentialFor } from '../../../domain/config/keyring.js';
import { surroundingsOf, type Surroundings } from '../../../domain/config/surroundings.js';
import {
  AGENT_WINDOW,
  leavesServerOpen,
  LLAMA_SERVER,
  localServerNamed,
  type LocalServerRow,
} from '../../../domain/known/local-servers.js';
import { isLoopback } from '../../../domain/known/origins.js';
import type { GatewayConfig } from '../../../ports/index.js';
import { gatewaysInUse, servedModels, tableOf, type ServedModel } from '../../agents/served-models.js';
import { raiseForAgent, servedWindow, TOO_SMALL } from '../../wording/local-windows.js';
import type { Check, DoctorPorts } from '../check.js';
import { failure, fine, note, setLine, type Finding } from '../finding.js';

const NAME = 'local server';

function mayBeLocal({ provider, baseUrl }: GatewayConfig): boolean {
  const url = new URL(baseUrl);
  return leavesServerOpen(provider)
    ? isLoopback(url) || url.protocol === 'http:'
    : localServerNamed(provider) !== undefined;
}

function windowFinding(row: LocalServerRow, { key, native }: ServedModel, served: number, file: string): Finding {
  const [written, detail] = [native.contextWindow, servedWindow(row, key, served)];
  const match = setLine(file, ['models', key], `context_window = ${served}`);
  if (written > served) {
    const fix = `${match} Or raise the window. ${row.raise(Math.max(written, AGENT_WINDOW))}`;
    return failure(NAME, `${detail}, and the config has ${written}, so long prompts are cut or refused`, fix);
  }
  if (served < AGENT_WINDOW) return note(NAME, `${detail}, ${TOO_SMALL}`, raiseForAgent(row));
  return written < AGENT_WINDOW
    ? note(NAME, `${detail}, and the config has ${written}, ${TOO_SMALL}`, match)
    : fine(NAME, detail);
}

async function findingsAt(
  { credentials, modelLists }: DoctorPorts,
  gateway: GatewayConfig,
  around: Surroundings,
  mayLoad: boolean,
): Promise<Finding[]> {
  const { config, path } = around.source;
  const credential = credentialFor(gateway, around);
  if (isLeft(credential)) return [];
  const { keys, keyCommand } = credential.right;
  const key = keyCommand ? await commandKey(credentials, keyCommand) : right(keys[0]);
  if (isLeft(key)) return [note(NAME, `${gateway.name} was not asked for its models`, `${key.left.message}.`)];
  const listing = await modelLists.list({
    ...gateway,
    key: key.right,
    extras: extrasFor(gateway, around),
    isPreset: false,
  });
  const row = localServerNamed(listing.outcome === 'listed' ? listing.server?.provider : gateway.provider);
  if (!row) return [];
  if (listing.outcome !== 'listed') {
    const fix =
      listing.outcome === 'refused' ? 'Check its key.' : `Start ${row.title}, or correct base_url in ${path}.`;
    return [note(NAME, `${gateway.name} did not list its models: ${listing.reason}`, fix)];
  }

  const findings: Finding[] = [];
  if (gateway.provider !== row.name && row === LLAMA_SERVER) {
    const detail = `${gateway.name} is ${row.title}, which ignores a pinned effort unless the config names it`;
    findings.push(note(NAME, detail, setLine(path, tableOf(gateway), `provider = "${row.name}"`)));
  }
  for (const model of servedModels(config).filter((each) => each.gateway === gateway)) {
    const served = await listing.server?.windowOf(model.native.id, { mayLoad });
    const unknown = `${row.title} does not have ${model.key} loaded, so its window is unchecked`;
    findings.push(
      served === undefined
        ? note(NAME, unknown, `Load it in ${row.title}, then run \`sonata doctor\` again.`)
        : windowFinding(row, model, served, path),
    );
  }
  return findings;
}

export const checkLocalServers: Check = async (ports, { source, isLive }) => {
  const around = source && (await surroundingsOf(ports, source));
  if (!around || isLeft(around)) return [];
  const gateways = gatewaysInUse(source.config).filter(mayBeLocal);
  return (await Promise.all(gateways.map((gateway) => findingsAt(ports, gateway, around.right, isLive)))).flat();
};
