import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { asAgent, routed, routerHeaders } from '../../support/routed.js';
import { refuses } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';
import { visit } from './browser.js';

const [MODEL, OTHER] = ['qwen3-coder-480b-a35b-instruct-turbo-fp8', 'm'.repeat(40)];
const [ROLE, PROJECT] = ['r'.repeat(40), 'p'.repeat(60)];
const PHONE = { viewport: { width: 390, height: 844 } };

/** Runs in the page. */
function faults() {
  const { document, innerWidth } = globalThis;
  const box = (element) => element.getBoundingClientRect();
  const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => box(element).width > 0);
  return [
    ...all('tbody:not(.tree) th').filter((name) => box(name).width > 0.5 * box(name.closest('.scroller')).width),
    ...all('tbody.tree td, .choice label, .order li, .steps li, summary, code').filter(
      (part) => box(part).right > innerWidth,
    ),
    ...all('tbody.tree td').filter((cell) => box(cell).bottom > box(cell.parentElement).bottom + 1),
    ...all('.branch .id').filter((id) => box(id).height > 24),
    ...all('html, tbody th, tbody td, .card').filter((part) => part.scrollWidth > part.clientWidth + 1),
  ].map((element) => element.textContent.slice(0, 80));
}

test('on a phone no long name hides a figure, is cut off or widens the page', async () => {
  const box = sandbox();
  const priced = { model: 'price = { input = 10000, output = 10000 }' };
  const role = `[roles.${ROLE}]\ndescription = "Reads"\nprompt = "role.md"\n[tiers.${ROLE}]\nsimple = ["${OTHER}", "${MODEL}"]\ncomplex = ["${MODEL}"]`;
  const setup = await routed(box, { [MODEL]: priced, [OTHER]: priced, local: {} }, role);
  setup[MODEL].script(chat.says('Done.'), chat.says('Done.'));
  setup[OTHER].script(refuses(400, `Unknown model ${OTHER}${OTHER}`));
  setup.local.script(chat.says('Done.', { prompt_tokens: 123_400 }));
  box.write(`${PROJECT}/README.md`, '');
  const headers = routerHeaders(box, box.project.replace(/project$/, PROJECT));
  await setup.ask({}, { ...headers, ...asAgent('parent') });
  await setup.ask({ model: `sonata-${ROLE}-simple` }, { ...headers, ...asAgent('a5d27be10', 'parent') });
  await setup.ask({ model: 'local' }, { ...headers, ...asAgent('unpriced', 'parent') });

  const { page, sees } = await visit(box, (await box.json(['ui'])).url, PHONE);
  for (const [view, landmark] of [
    ['Now', PROJECT],
    ['Spend', 'By model'],
    ['Models', 'Candidates'],
  ]) {
    await page.getByRole('link', { name: view }).click();
    await sees(landmark);
    expect([view, await page.evaluate(faults)]).toEqual([view, []]);
  }
});
