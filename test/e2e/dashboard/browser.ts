import { afterAll, beforeAll } from '@jest/globals';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../../scripts/programs.mjs';

// Importing this file gives a test file one browser, which its pages share.
let browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findBrowser() });
});
afterAll(() => browser?.close());

/** Opens `url` in a tab that closes with the sandbox. `options` are Playwright's, such as `viewport`. */
export async function visit(box, url, options = {}) {
  const page = await browser.newPage(options);
  box.defer(() => page.close());
  const [errors, requested] = [[], []];
  page.on('console', (message) => errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => requested.push(request.url()));
  await page.goto(url);
  const sees = (text) => page.getByText(text).first().waitFor();
  const card = (name) => page.getByRole('region', { name, exact: true }).innerText();
  return { page, errors, requested, sees, card };
}

/** Opens the link that `sonata ui` prints. */
export const openPage = async (box, options = {}) => visit(box, (await box.json(['ui'])).url, options);
