import type { PendingApproval } from '../../ports/index.js';
import { shortDigest } from './digest.js';
import type { RunSummary } from './summary.js';

/** Printed only beside an approval's text, so whoever gives it back was shown that very approval. */
export const seenCode = (id: string, { number, text }: PendingApproval): string =>
  shortDigest([id, number, text]).slice(-6);

const approveCommand = (id: string, approval: PendingApproval, answer: 'yes' | 'no'): string =>
  `sonata approve ${id} ${approval.number} --seen ${seenCode(id, approval)} --${answer}`;

/** For a run that waits or has stalled, in the views that only read, and so cannot record what they showed. */
export const commandsFor = ({
  id,
  approval,
}: Pick<RunSummary, 'id' | 'approval'>): [label: string, command: string][] =>
  approval
    ? [
        ['To allow it:', approveCommand(id, approval, 'yes')],
        ['To decline:', approveCommand(id, approval, 'no')],
      ]
    : [
        ['To see its log:', `sonata log ${id}`],
        ['To stop it:', `sonata cancel ${id}`],
      ];
