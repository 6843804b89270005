import { linkSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { isConfigPath, writesConfig } from '../../../src/adapters/shell/config-writes.js';
import { sandbox } from '../../support/use-sandbox.js';

function linkedProject() {
  const box = sandbox();
  for (const path of ['project/sonata.toml', 'project/src/a.ts', 'dotfiles/mine.toml', '.config/sonata/other'])
    box.write(path, '');
  symlinkSync(box.path('dotfiles/mine.toml'), box.machineConfig);
  symlinkSync('../sonata.toml', box.path('project/src/link'));
  symlinkSync('src/sonata.toml', box.path('project/dangling'));
  linkSync(box.path('project/sonata.toml'), box.path('project/hard'));
  return box;
}

test('a config is known by any of its names', () => {
  const { project, home } = linkedProject();
  const configs = ['sonata.toml', 'new/Sonata.TOML', 'src/link', 'dangling', 'hard', '~/dotfiles/mine.toml'];
  const others = ['src/a.ts', 'sonata.toml.md', 'my-sonata.toml', '.', 'src/a.ts/below', 'a\0b'];
  expect([...configs, ...others].filter((path) => isConfigPath(path, project, home))).toEqual(configs);
});

test('a command that changes a config is told from one that reads or mentions it', () => {
  const { project, home } = linkedProject();
  const writes = [
    'echo x >> sonata.toml',
    '{ echo x; } > "$HOME/.config/sonata/sonata.toml"',
    'sed -Ei s/20/2000/ ./sonata.toml',
    'perl -pi -e s/20/2000/ *.toml',
    'echo x | sudo tee -a SONATA.toml',
    'cd src && echo x > link',
    'cp other sonata.toml',
    'cp /elsewhere/sonata.toml src',
    'mv sonata.toml away',
    'rm -r ~/.config/sonata',
    'dd if=other of=sonata.toml',
    'git checkout HEAD~ -- sonata.toml',
    `sh -c 'echo x >sonata.toml'`,
    `node -e "fs.writeFileSync('sonata.toml', '')"`,
    `python3 - <<END\nopen("sonata.toml", "w")\nEND`,
    "apply_patch <<'END'\n*** Begin Patch\n*** Update File: sonata.toml\n*** End Patch\nEND",
    'sonata init --yes',
    'F=sonata.toml; echo x > "$F"',
    'for f in *.toml; do sed -i s/20/2000/ "${f}"; done',
    'find . -name sonata.toml | xargs sed -i s/20/2000/',
    'find . -name "*.toml" -exec sed -i s/20/2000/ {} +',
    'cp sonata.toml{.bak,}',
    '{rm,sonata.toml}',
    'sed {-i,s/1/9/} sonata.toml',
    'rm {a,sonata}.{b,toml}',
    'echo > {sonata.toml,}',
    'for name in sonata.{toml,bak}; do rm $name; done',
    'cp other sonata.toml -f',
    'yq -i .budget.daily_usd=9 sonata.toml',
  ];
  const others = [
    'cat sonata.toml | grep daily > found',
    'sed -n 1,5p sonata.toml',
    'wc -l < sonata.toml',
    'cp sonata.toml backup',
    'git diff sonata.toml && git add sonata.toml && git commit -m "Change sonata.toml"',
    'echo sonata.toml >> .gitignore',
    'cat > README.md <<END\nEdit sonata.toml\nEND',
    'npx prettier --write * .',
    'sonata status',
    'sonata init --help',
    'sonata dispatch --tier code-simple init',
    'F=sonata.toml; OUT=copy; cat $F > $OUT',
    'find . -name "*.toml" -exec cat {} +',
    'find . -type f ! -name sonata.toml -exec touch {} +',
    'yq .budget sonata.toml',
  ];
  expect([...writes, ...others].filter((line) => writesConfig(line, project, home))).toEqual(writes);
});
