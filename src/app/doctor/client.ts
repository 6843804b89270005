import { isLeft } from 'fp-ts/lib/Either.js';
import { generatedAgents } from '../../domain/delegation/agents.js';
import type { Check } from './check.js';
import { autoModeFinding, settingsFindings, TESTED_CLAUDE_VERSION } from './client-findings.js';
import { failure, failureFrom, fine, note, orFine, run } from './finding.js';

const INSTALL = 'npm install -g @anthropic-ai/claude-code';

export const checkClaudeCode: Check = async ({ probes }) => {
  const name = 'Claude Code';
  const version = await probes.claudeVersion();
  if (isLeft(version)) {
    const { kind, message } = version.left;
    return [failure(name, kind === 'not-found' ? message : `\`claude --version\` failed: ${message}`, run(INSTALL))];
  }
  if (version.right === TESTED_CLAUDE_VERSION) return [fine(name, version.right)];
  const detail = `${version.right} has not been tested with this sonata; ${TESTED_CLAUDE_VERSION} has`;
  return [note(name, detail, `If agents misbehave, run \`${INSTALL}@${TESTED_CLAUDE_VERSION}\`.`)];
};

export const checkSettings: Check = (_ports, { client, source }) => {
  const findings = [
    ...client.files.flatMap(({ path, fault }) => {
      const fix = `Correct ${path}. Until then none of it applies.`;
      return fault ? { ...failureFrom('settings', fault, fix), fix } : [];
    }),
    ...settingsFindings(client, source ? generatedAgents(source.config) : []),
  ];
  return Promise.resolve(orFine(findings, 'settings', 'nothing takes agents off their tiers'));
};

export const checkAutoMode: Check = ({ clock }, { client, source }) =>
  Promise.resolve(source ? [autoModeFinding(client, clock.now())] : []);
