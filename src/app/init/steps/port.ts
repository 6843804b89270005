import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { fieldEdits } from '../offers.js';
import { editConfig, withNotes, type Plan, type Session, type Step } from '../plan.js';

const withPort = (plan: Plan, session: Session, port: number): Result<Plan> =>
  editConfig(plan, session, fieldEdits(['native', 'ports'], { router: port }), plan.drafts.machine);

/** Writing the port changes nothing only where the file already names it. */
function isWritten(plan: Plan, session: Session, port: number): boolean {
  const written = withPort(plan, session, port);
  return isRight(written) && written.right.drafts.machine.after === plan.drafts.machine.after;
}

/** A port that was chosen or is in use stays, unless something else holds it. The default is every user's, so nobody's. */
export const choosePort: Step = async (plan, session) => {
  const { routerProcess, request } = session;
  const { port } = plan.drafts.machine.config.router;
  if ((await routerProcess.find())?.port === port) return right(plan);
  const isInUse = isWritten(plan, session, port) || routerProcess.wasUsed();
  const stranger = isInUse ? await routerProcess.strangerOn(port) : undefined;
  if (isInUse && !stranger) return right(plan);
  if (stranger && request.port !== undefined)
    return fail(
      'conflict',
      `Port ${port} is held by ${stranger}. Name another, or leave out --port to get a free one.`,
    );

  const free = await session.once(['port'], () => routerProcess.freePort());
  const moved = withPort(plan, session, free);
  if (isLeft(moved) || !stranger) return moved;
  const note = `Port ${port} is held by ${stranger}, so the router moves to ${free}. Run \`sonata sync\` in each other project that is routed.`;
  return right(withNotes(moved.right, note));
};
