import { isLeft, right } from 'fp-ts/lib/Either.js';
import { fail } from '../../../ports/problem.js';
import { editConfig, isWritten, withNotes, type Step } from '../plan.js';

const PORT = ['native', 'ports', 'router'];

/** A port that was chosen or is in use stays, unless something else holds it. The default is every user's, so nobody's. */
export const choosePort: Step = async (plan, session) => {
  const { routerProcess, request } = session;
  const { port } = plan.drafts.machine.config.router;
  if ((await routerProcess.find())?.port === port) return right(plan);
  const isInUse = isWritten(session, plan.drafts.machine, PORT) || routerProcess.wasUsed();
  const stranger = isInUse ? await routerProcess.strangerOn(port) : undefined;
  if (isInUse && !stranger) return right(plan);
  if (stranger && request.port !== undefined)
    return fail(
      'conflict',
      `Port ${port} is held by ${stranger}. Name another, or leave out --port to get a free one.`,
    );

  const free = await session.once(['port'], () => routerProcess.freePort());
  const moved = editConfig(plan, session, [{ path: PORT, value: free }], plan.drafts.machine);
  if (isLeft(moved) || !stranger) return moved;
  const note = `Port ${port} is held by ${stranger}, so the router moves to ${free}. Run \`sonata sync\` in each other project that is routed.`;
  return right(withNotes(moved.right, note));
};
