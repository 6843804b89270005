// Names that differ only in case are one file on some disks, so they are treated as one on all.
import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { WITH_ACME, workshop } from './workshop.js';

const namesIn = ({ box }, folder) => readdirSync(box.path(folder));

test.each(['Explore.md', 'explore.MD'])("the user's %s gets no explore.md over it or beside it", async (name) => {
  const mine = `project/.claude/agents/${name}`;
  const shop = workshop({ [mine]: '---\nname: Explore\n---\nMine.' });
  const { notes } = await shop.init({ ...WITH_ACME, models: ['vendor/flash'] });
  expect(notes).toContain(`${shop.box.path(mine)} is not sonata's, so it stays and explore is not generated.`);
  expect(namesIn(shop, 'project/.claude/agents').sort()).toEqual([name, 'code.md', 'plan.md', 'review.md'].sort());
  await shop.reset();
  expect(shop.box.read(mine)).toContain('Mine.');
});

test("the user's skill and claude.md get no twin, and come back as they were", async () => {
  const shop = workshop({ 'project/.claude/skills/Sonata-Loop/skill.md': 'Mine.', 'project/claude.md': 'Mine.\n' });
  const before = shop.snapshot(shop.box.project);
  const { notes } = await shop.init(WITH_ACME);
  expect(namesIn(shop, 'project').sort()).toEqual(['.claude', 'claude.md', 'sonata.toml']);
  expect(shop.snapshot(shop.box.path('project/.claude/skills'))).toEqual({
    'Sonata-Loop': false,
    'Sonata-Loop/skill.md': 'Mine.',
  });
  expect(shop.box.read('project/claude.md')).toMatch(/^Mine\.\n<!-- sonata:begin/);
  expect(notes.join()).toContain('Rename it to CLAUDE.md');
  await shop.reset();
  expect(shop.snapshot(shop.box.project)).toEqual(before);
});
