// Finds routing by its looks, for when a receipt no longer fits: the project was moved, or an entry was edited.
import * as t from 'io-ts';
import { withoutRouting } from '../../app/client/client-env.js';
import { isSonataHook } from './hook-commands.js';
import { HOOK_EVENTS } from './hook-entries.js';
import { removeAt, replaceAt, valueAt } from './json-text.js';
import { removeItems, restoreEmptied } from './settings-edits.js';
import { variablesIn } from './settings-text.js';

const Group = t.type({ hooks: t.UnknownArray });

function groupsOf(text: string, event: string): unknown[][] {
  const groups = valueAt(text, ['hooks', event]);
  return Array.isArray(groups) ? groups.map((group) => (Group.is(group) ? group.hooks : [])) : [];
}

/** Without the hook after a tool, a parent is only not told which model did an agent's work. */
const NEEDED_EVENTS = HOOK_EVENTS.filter((event) => event !== 'PostToolUse');

export const hasHooks = (text: string): boolean =>
  NEEDED_EVENTS.every((event) => groupsOf(text, event).flat().some(isSonataHook));

function withoutHooks(original: string, event: string): string {
  const path = ['hooks', event];
  const text = groupsOf(original, event).reduceRight((current, hooks, index) => {
    if (!hooks.some(isSonataHook)) return current;
    if (hooks.every(isSonataHook)) return removeAt(current, [...path, index]);
    return removeItems(current, [...path, index, 'hooks'], isSonataHook);
  }, original);
  return text === original ? text : restoreEmptied(text, [{ path }, { path: ['hooks'] }]).text;
}

function withoutVariables(original: string): string {
  const variables = variablesIn(original);
  const own = withoutRouting(variables);
  const text = Object.entries(variables).reduce((current, [name, value]) => {
    if (own[name] === value) return current;
    const path = ['env', name];
    return name in own ? replaceAt(current, path, JSON.stringify(own[name])) : removeAt(current, path);
  }, original);
  return text === original ? text : restoreEmptied(text, [{ path: ['env'] }]).text;
}

export const withoutRoutingLeftovers = (text: string): string =>
  HOOK_EVENTS.reduce(withoutHooks, withoutVariables(text));
