import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  clientVariables,
  headerIn,
  isRouted,
  PROJECT_HEADER,
  withoutRouting,
} from '../../../src/app/client/client-env.js';
import { routingConflict } from '../../../src/app/client/client-layers.js';

const ROUTING = { port: 4100, token: 'secret', projectRoot: '/work', clientVerdicts: true };

test('any project path survives the header', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (projectRoot) => {
      const variables = clientVariables({ ...ROUTING, projectRoot }, {});
      expect(variables.ANTHROPIC_CUSTOM_HEADERS).toMatch(/^[ -~]+\n[ -~]+$/);
      expect(decodeURIComponent(headerIn(variables, PROJECT_HEADER))).toBe(projectRoot);
    }),
  );
});

test("the user's headers, window and auto-mode choice stay", () => {
  const own = {
    ANTHROPIC_CUSTOM_HEADERS: 'x-team: a',
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: '64000',
    CLAUDE_CODE_AUTO_MODE_SERVER: '1',
  };
  const routed = { ...own, ...clientVariables(ROUTING, own) };
  expect(routed).toMatchObject({ ...own, ANTHROPIC_CUSTOM_HEADERS: expect.stringMatching(/^x-team: a\nx-sonata/) });
  expect(withoutRouting(routed)).toEqual(own);
});

test("a value that the user changes after sonata set it is the user's", () => {
  const edited = { ...clientVariables(ROUTING, {}), CLAUDE_CODE_AUTO_MODE_SERVER: '1' };
  expect(isRouted(edited)).toBe(true);
  expect(withoutRouting(edited)).toEqual({ CLAUDE_CODE_AUTO_MODE_SERVER: '1' });
});

const conflictOf = (ownVariables, passthroughUrl = 'https://api.anthropic.com') =>
  routingConflict([{ source: 'a.json', ownVariables }], { port: 4100, passthroughUrl }, 'sonata.toml');

test.each(['', 'https://API.anthropic.com/', 'http://localhost:4100'])('the base URL %j is no conflict', (url) => {
  expect(conflictOf({ ANTHROPIC_BASE_URL: url })).toBeUndefined();
});

test('another base URL conflicts until passthrough_url names it, path and all', () => {
  const own = { ANTHROPIC_BASE_URL: 'https://corp.example/claude/' };
  expect(conflictOf(own, 'https://corp.example')).toMatch(/a\.json.*passthrough_url = "https:\/\/corp/s);
  expect(conflictOf(own, 'https://corp.example/claude')).toBeUndefined();
});

test('a cloud provider, which bypasses the base URL, conflicts', () => {
  expect(conflictOf({ CLAUDE_CODE_USE_BEDROCK: '1' })).toMatch(/CLAUDE_CODE_USE_BEDROCK is set in a\.json/);
});
