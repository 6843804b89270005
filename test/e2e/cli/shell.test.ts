import { expect, test } from '@jest/globals';
import { sandbox } from '../../support/use-sandbox.js';

test('the completion script completes commands and flags', async () => {
  const box = sandbox();
  const complete = async (...words) => {
    // The bash of macOS has no `mapfile`.
    const script = `enable -n mapfile; eval "$(sonata completion)"; COMP_WORDS=(sonata "$@"); COMP_CWORD=$#; _sonata_yargs_completions; echo "\${COMPREPLY[@]}"`;
    return (await box.exec('bash', ['-c', script, 'bash', ...words])).stdout.trim();
  };
  expect([
    await complete('usa'),
    await complete('auth', 'unt'),
    await complete('usage', '--si'),
    await complete('usage', '--by', 'ta'),
  ]).toEqual(['usage', 'untrust', '--since', 'task']);
});

test('a failure is one message on standard error and an exit code, never a stack', async () => {
  const box = sandbox();
  box.write('.local/state', 'a file where a folder belongs');
  expect(await box.run(['stauts'])).toMatchObject({ status: 2, stdout: '' });
  for (const args of [['usage', '--since', 'soon'], ['usage'], ['auth', 'add', 'acme']])
    expect(await box.run(args, { input: 'key' })).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^sonata: [^\n]+\n$/),
    });
});
