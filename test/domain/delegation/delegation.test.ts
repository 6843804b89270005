import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseAgentName } from '../../../src/domain/config/agent-name.js';
import { TIERS } from '../../../src/domain/config/tiers.js';
import { delegationRefusal, mayStart } from '../../../src/domain/delegation/delegation.js';
import { isReadOnly, ROLES } from '../../../src/domain/known/roles.js';

const agent = fc.record({ role: fc.constantFrom(...ROLES), tier: fc.constantFrom(...TIERS, 'auto', undefined) });

/** The chain of agents that results when each in turn is tried by the last one that was let in. */
const chainOf = ([first, ...tried]) =>
  tried.reduce((chain, callee) => (mayStart(chain.at(-1), callee) ? [...chain, callee] : chain), [first]);
const chains = fc.array(agent, { minLength: 1, maxLength: 200, size: 'max' }).map(chainOf);

describe('the delegation rule', () => {
  test('nesting ends, whatever is tried', () => {
    fc.assert(fc.property(chains, (chain) => void expect(chain.length).toBeLessThanOrEqual(2 * TIERS.length)));
  });

  test('nothing below a read-only agent can write', () => {
    fc.assert(
      fc.property(chains, (chain) => {
        expect(chain.map((each) => (isReadOnly(each) ? 'r' : 'w')).join('')).toMatch(/^w*r*$/);
      }),
    );
  });

  test.each([
    ['code-complex', 'code-normal', true],
    ['code-simple', 'explore-simple', true],
    ['code', 'review', true],
    ['plan-auto', 'explore-normal', true],
    ['code-simple', 'code-simple', false],
    ['code-simple', 'review-normal', false],
    ['code-normal', 'explore', false],
    ['code-complex', 'code-auto', false],
    ['review-complex', 'code-simple', false],
    ['review-simple', 'explore-simple', false],
  ])('%s may start %s: %s', (caller, callee, allowed) => {
    expect(mayStart(parseAgentName(caller), parseAgentName(callee))).toBe(allowed);
  });

  test("an agent that is not sonata's is refused, with the ones that would do", () => {
    expect(
      delegationRefusal(parseAgentName('code-simple'), undefined, () =>
        ['audit-simple', 'code-complex', 'plan-simple'].map((name) => ({ ...parseAgentName(name), writes: false })),
      ),
    ).toMatch(/code-simple may not start .*: audit-simple, plan-simple\.$/);
  });
});
