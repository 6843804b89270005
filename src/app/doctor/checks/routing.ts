import { isLeft } from 'fp-ts/lib/Either.js';
import { routingConflict } from '../../client/client-layers.js';
import { routeStatus } from '../../client/route-status.js';
import type { Check } from '../check.js';
import { failure, failureFrom, fine, note, orFine, run } from '../finding.js';
import { fileDisablingHooks, routeOnCommand, routingLayer, windowFindings } from './client.js';

export const checkRouting: Check = async (ports, { directory, client }) => {
  const name = 'routing';
  const { configFiles } = ports;
  const layer = routingLayer(client);
  const repair = run(routeOnCommand(layer));
  const conflict = routingConflict(client.layers, await configFiles.routerSettings(), configFiles.machinePath);
  if (conflict) return [failureFrom(name, conflict, repair)];
  // The settings of a session that `sonata code` started cannot be seen from inside it.
  if (layer?.level === 'environment')
    return [note(name, 'on in this shell or session only', `To keep it on: ${repair}`)];

  const status = await routeStatus(ports, directory, 'project');
  if (isLeft(status)) return [{ ...failureFrom(name, status.left.message, repair), fix: `Mend that file. ${repair}` }];
  const { on, faults: problems } = status.right;
  if (!on) return [note(name, 'off, so agents work only in sessions that `sonata code` starts', repair)];
  const findings = problems.map((problem) => failureFrom(name, problem, repair));
  return [...orFine(findings, name, `on in ${status.right.source ?? ''}`), ...windowFindings(client)];
};

export const checkHooks: Check = async ({ configFiles, probes }, { directory, client }) => {
  const name = 'hooks';
  const switcher = fileDisablingHooks(client);
  if (switcher) {
    const detail = 'all hooks are disabled, so nothing starts the router or limits delegation';
    return [failure(name, detail, `Remove "disableAllHooks" from ${switcher.path}.`)];
  }

  const { port } = await configFiles.routerSettings();
  const findings = [];
  for (const { path, delegationHook, lacksEditHook } of client.files) {
    const layer = client.layers.find(({ source }) => source === path);
    // `route on` never writes a project's shared settings.
    const fix = layer?.level === 'project' ? `Remove it from ${path}.` : run(routeOnCommand(layer));
    const broken = (detail: string) => failure(name, `the hook in ${path} ${detail}`, fix);
    if (delegationHook === undefined) {
      if (layer?.hasHooks) findings.push(broken('does not run before an Agent call'));
      continue;
    }
    if (lacksEditHook) findings.push(broken('does not run before an edit, so an agent can change sonata.toml unasked'));
    const tried = await probes.tryHook(delegationHook, directory);
    if (isLeft(tried)) findings.push(broken(`does not work: ${tried.left.message}`));
    else if (!tried.right.didRefuse) findings.push(broken('let a forbidden delegation through'));
    else if (tried.right.port !== port) findings.push(broken(`watches port ${tried.right.port}, not ${port}`));
  }
  if (findings.length > 0 || !client.files.some(({ delegationHook }) => delegationHook)) return findings;
  return [fine(name, 'they run, and refused a forbidden delegation')];
};
