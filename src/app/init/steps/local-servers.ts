// Writes what only a local server can tell: which program it is, and the window that it gives each model.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { AGENT_WINDOW, localServerNamed } from '../../../domain/known/local-servers.js';
import type { NativeRoute } from '../../../ports/index.js';
import { raiseForAgent, servedWindow, TOO_SMALL } from '../../wording/local-windows.js';
import { writableWindow } from '../offers.js';
import { configOf, draftOf, editConfig, inOrder, isWritten, withNotes, type Step } from '../plan.js';

export const nameLocalServers: Step = (plan, session) => {
  const unnamed = [...plan.servers].filter(([name]) => !configOf(plan).gateways.get(name)?.provider);
  const edits = unnamed.map(([name, { provider }]) => ({
    path: ['native', 'gateways', name, 'provider'],
    value: provider,
  }));
  return editConfig(plan, session, edits);
};

const readWindow =
  (key: string, { gateway, id, contextWindow }: NativeRoute): Step =>
  async (plan, session) => {
    const server = plan.servers.get(gateway);
    const row = localServerNamed(server?.provider);
    if (!server || !row) return right(plan);
    const path = ['models', key, 'context_window'];
    const written = isWritten(session, draftOf(plan), path) ? contextWindow : undefined;
    // A window with room for an agent may be the user's choice, and is not worth loading a model for.
    const isOpen = written === undefined || written < AGENT_WINDOW;
    const served = await session.once(['window', configOf(plan).gateways.get(gateway)?.baseUrl, id], () => {
      if (isOpen && session.mayAsk)
        session.prompts.say(`Asking ${row.title} for the window of ${id}, which may load it…`);
      return server.windowOf(id, { mayLoad: isOpen });
    });

    if (served === undefined) {
      const note = `${row.title} did not tell the window of ${key}, so it is taken as 128K. Load the model and run \`sonata init\` again, or set context_window.`;
      return right(written === undefined ? withNotes(plan, note) : plan);
    }
    const window = writableWindow(isOpen ? served : Math.min(written, served));
    const edited = editConfig(plan, session, window === written ? [] : [{ path, value: window }]);
    if (isLeft(edited)) return edited;
    const notes = [
      written !== undefined && window !== written && `The context_window of ${key} goes from ${written} to ${window}.`,
      served < AGENT_WINDOW && `${servedWindow(row, key, served)}, ${TOO_SMALL}. ${raiseForAgent(row)}`,
    ];
    return right(withNotes(edited.right, ...notes.filter((note) => note !== false)));
  };

/** One model at a time, since a server may have room for only one. */
export const readLocalWindows: Step = (plan, session) => {
  const steps = [...configOf(plan).models.values()].flatMap(({ key, native }) =>
    native ? readWindow(key, native) : [],
  );
  return inOrder(steps)(plan, session);
};
