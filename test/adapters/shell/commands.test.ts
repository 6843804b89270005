import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { plainWordsIn, sonataCallsIn } from '../../../src/adapters/shell/commands.js';
import { approvalIn, changesTeam, confirmsBudget, dispatchTargets } from '../../../src/adapters/shell/sonata-calls.js';
import { formatAgentName } from '../../../src/domain/config/agent-name.js';

const targetsIn = (line) => [...new Set(sonataCallsIn(line).flatMap(dispatchTargets).map(formatAgentName))];
const approves = (line) => sonataCallsIn(line).some(approvalIn);

const CALLS = ['sonata dispatch --tier code-normal x', 'sonata approve 0123abcd --yes', 'sonata budget confirm'];
const readings = (form) => {
  const [dispatch, approve, confirm] = CALLS.map((call) => form.replace('CALL', call));
  return [targetsIn(dispatch), approves(approve), sonataCallsIn(confirm).some(confirmsBudget)];
};

test.each([
  'CALL',
  'cd x && CALL',
  'true\nCALL &',
  'echo "$(CALL)"',
  'echo `CALL`',
  'diff <(CALL) old',
  'cat <<END\n$(CALL)\nEND',
  'for n in 1 2; do if true; then CALL; fi; done',
  'sh -c "CALL"',
  `bash -lc 'eval "CALL"'`,
  'bash <<END\nCALL\nEND',
  'echo "CALL" | sh',
  'echo CALL > go.sh; bash go.sh',
  'cat > go.sh <<END\nCALL\nEND\nchmod +x go.sh && ./go.sh',
  'echo "CALL" | at now',
  `git -c alias.go='!true; CALL' go`,
  'find . -exec grep -q x {} \\; -exec sh -c "CALL" \\;',
  'for line in "CALL"; do $line; done',
  'A=1 env -u B C=2 timeout -s KILL 5 npx -y CALL',
  'env -S "CALL"',
  '/opt/bin/CALL',
  'pnpm exec CALL',
  'find . -exec CALL ;',
  'git rebase -x "CALL" main',
  'ssh localhost "CALL"',
  'LINE="CALL"; $LINE',
  `python3 -c "import os; os.system('CALL')"`,
  'CALL "unclosed',
])('%j runs its call', (form) => {
  expect(readings(form)).toEqual([['code-normal'], true, true]);
});

test.each([
  'grep -rn "CALL" docs',
  'rg -l "CALL" | xargs wc -l',
  'timeout 5 git grep "CALL"',
  'git grep -c "CALL"',
  'find docs -exec grep -l "CALL" {} +',
  'echo CALL',
  'ls # CALL',
  'git commit -m "Explain CALL" && node --version',
  `git commit -m "$(cat <<'END'\nDon't run\nCALL\nEND\n)"`,
  "cat > notes.md <<'END'\n$(CALL)\n`CALL`\nEND",
  'sed -i "s/CALL/other/" README.md',
  'gh pr create --body "CALL"',
  `sh -c 'grep "CALL" docs'`,
  'sonata status "CALL"',
])('%j only mentions it', (form) => {
  expect(readings(form)).toEqual([[], false, false]);
});

test.each([
  ["npx sonata 'dispatch' --tier=review-normal x", ['review-normal']],
  ['node /a/sonata.js dispatch \\\n --tier code-normal x', ['code-normal']],
  ['sonata dispatch --tier plan-simple a; sonata run --tier code-complex b', ['plan-simple', 'code-complex']],
  ['sonata dispatch --tier plan-simple "Explain --tier code-complex"', ['plan-simple']],
  ['sonata --tier code-normal dispatch x', ['code-normal']],
  ['sonata dispatch --model big@high x', ['code-complex']],
  ['sonata run --role review --model big --task-file t', ['review']],
  ['sonata dispatch --tier "$TIER" x', ['code-complex']],
  ['sonata {dispatch,--tier=code-normal} x', ['code-normal']],
  ['sonata dispatch --tier={plan-simple,code-normal} x', ['plan-simple', 'code-normal']],
  ['sonata dispatch $FLAGS', ['code-complex']],
  ['$NPM run "$SCRIPT" src/{a,b}', []],
  ['sonata runs --json', []],
  ['npm test -- --tier code-complex', []],
])('%j dispatches to %j', (line, targets) => {
  expect(targetsIn(line)).toEqual(targets);
});

test.each([
  ['npx sonata@1 "approve" --y\\es 0123abcd', true],
  ["so'na'ta --yes approve 0123abcd", true],
  ['$(which sonata) approve 0123abcd --yes', true],
  ['echo approve 0123abcd --yes | xargs sonata', true],
  ['sonata approve 0123abcd $ANSWER', true],
  ['sonata approve 0123abcd --no --no-no --yes=true', true],
  ['sonata approve 0123abcd --no; sonata approve 0123abcd 2 --yes', true],
  ['sonata approve 0123abcd 2 --no && sonata wait 0123abcd', false],
  ['sonata {approve,0123abcd} --yes', true],
  ['sonata wait "$ID"', false],
  ['sonata approve --help', false],
  ['sonata dispatch --tier code-simple "$(cat task.md)"', false],
  ['cd ~/src/sonata && ls "$DIR"', false],
  ['"$EDITOR" "$HOME/sonata/notes"', false],
])('%j may approve: %s', (line, expected) => {
  expect(approves(line)).toBe(expected);
});

test('a trial counts as a target that no agent may start, whichever tier it names', () => {
  expect(targetsIn('sonata trial --tier code-simple --check "rm -r ."')).toEqual(['code-complex']);
});

test.each([
  ['sonata team cap --daily-usd 900', true],
  ['sonata --json team cap --remove', true],
  ['cd x && npx sonata team "leave"', true],
  ['cat url | sonata team join --as me', true],
  ['sonata team $WHAT', true],
  ['sonata team {cap,--remove}', true],
  ['sonata {team,leave}', true],
  ['{sonata,team,leave}', true],
  ['s{o..o}nata team lea{ve,}', true],
  [`sh -c '{sonata,"team",leave}'`, true],
  ['sonata team {--json{,}{,}{,}{,}{,}{,}{,}{,}{,},leave}', true],
  ['sonata team {status,--json}', false],
  ["sonata team '{cap,leave}'", false],
  ['mkdir -p sonata/team/{cap,leave}', false],
  ['sonata team status', false],
  ['sonata team', false],
  ['sonata usage --team --by member', false],
  ['echo sonata team leave', false],
])('whether `%s` may change the team is %s', (line, expected) => {
  expect(sonataCallsIn(line).some(changesTeam)).toBe(expected);
});

test.each([
  'a{b,c{d,}}e {,} {x,}',
  '{1..3} {c..a}p',
  `{"a b",'c,d',e\\,f,g\\ h,"",$'i\\x6a'}`,
  `"{a,b}" '{a,b}' \\{a,b} {a,"}"}`,
  'HEAD@{1}..HEAD@{0} {} {a}b,c} {a{b,c}',
  '{a,b\\\nc} {l\\eave,\\\\}',
])('the braces of %j are expanded as bash does', (words) => {
  const printed = execFileSync('bash', ['-c', `printf '%s\\n' ${words}`], { encoding: 'utf8' });
  expect(plainWordsIn(`echo ${words}`).slice(1)).toEqual(printed.split('\n').slice(0, -1));
});

test.each(['0123abcd 2 --seen 756604 --yes', '--seen 756604 0123abcd 2 --yes', '0123abcd --seen 756604 2 --yes'])(
  'the user is shown the approval that `sonata approve %s` answers',
  (words) => expect(sonataCallsIn(`sonata approve ${words}`).map(approvalIn)).toEqual([['0123abcd', '2']]),
);
