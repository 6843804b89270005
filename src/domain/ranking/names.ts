import { BUILT_IN_HARNESSES } from '../known/harnesses.js';

const VENDORS = 'alibaba anthropic deepseek google meta minimax mistral moonshot moonshotai openai x-ai xai z-ai zai';
const MOST_DROPPED_SEGMENTS = 2;

/** As `-2026-07-31` or `-20260731`, at the end of a slug. */
export const FULL_DATE = /-20\d\d-?\d\d-?\d\d$/;

/** Sources and gateways differ in case and punctuation, and some put the vendor's path first. */
export const slugOf = (name: string): string =>
  name
    .slice(name.lastIndexOf('/') + 1)
    .toLowerCase()
    .replace(/[^a-z0-9+]+/g, '-')
    .replace(/^-|-$/g, '');

/** As `-0731`. A year and a month, as in `-2512`, is a version: Mistral's models differ by nothing else. */
const MONTH_AND_DAY = /-(0[1-9]|1[0-2])[0-3]\d$/;

export const undated = (slug: string): string => slug.replace(FULL_DATE.test(slug) ? FULL_DATE : MONTH_AND_DAY, '');

/** Without the words that an id has and a display name leaves out. */
export const asDisplayed = (slug: string): string => slug.replace(/(-(preview|instruct|it))+$/, '');

function withoutPrefix(slug: string, prefixes: readonly string[]): string {
  const lengths = prefixes.filter((prefix) => slug.startsWith(`${prefix}-`)).map((prefix) => prefix.length + 1);
  return slug.slice(Math.max(0, ...lengths));
}

/** What is left must still look like a model's name and version, or `mini` would match anything. */
const shortened = (slug: string): string[] =>
  Array.from({ length: MOST_DROPPED_SEGMENTS }, (_, index) => index + 1)
    // A version among the dropped words makes it another model, built on the one that is left.
    .filter((count) => !/\d/.test(slug.split('-', count).join('')))
    .map((count) => slug.split('-').slice(count))
    .filter((segments) => segments.length > 1 && segments.some((segment) => /\d/.test(segment)))
    .map((segments) => segments.join('-'));

/** `:free` is a variant of one model, but `:7b` and `:q4-7b` name a model of that size, which no other stands for. */
const VARIANT = /:(?!.*\d[bm](?![a-z\d])).*/i;

/** The names of the very model that a gateway or a harness calls `id`, with and without its owner's. */
export function plainNamesOf(id: string, gateways: readonly string[]): string[] {
  const name = id.slice(id.lastIndexOf('/') + 1);
  const whole = [name, name.replace(VARIANT, '')].map(slugOf);
  const unharnessed = whole.map((slug) => withoutPrefix(slug, BUILT_IN_HARNESSES));
  const owners = [...gateways.map(slugOf), ...VENDORS.split(' ')];
  return [...whole, ...unharnessed, ...unharnessed.map((slug) => withoutPrefix(slug, owners))];
}

/** The slugs under which a source may list that model, the closest first. */
export function spellingsOf(id: string, gateways: readonly string[]): string[] {
  const plain = plainNamesOf(id, gateways);
  return [...new Set([...plain, ...plain.flatMap(shortened)])];
}

/** Gateways and harnesses put their own prefixes, variants and dates on a model's name. */
export function isSameModel(one: string, other: string, gateways: readonly string[]): boolean {
  const spells = (long: string, short: string): boolean =>
    spellingsOf(long, gateways)
      .map(undated)
      .includes(undated(slugOf(short)));
  return spells(one, other) || spells(other, one);
}
