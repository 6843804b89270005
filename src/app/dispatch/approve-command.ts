import type { PendingApproval } from '../../ports/index.js';
import { shortDigest } from './digest.js';

/** Printed only beside an approval's text, so whoever gives it back was shown that very approval. */
export const seenCode = (id: string, { number, text }: PendingApproval): string =>
  shortDigest([id, number, text]).slice(-6);

/** For the views that only read, and so cannot record what they showed. */
export const approveCommand = (id: string, approval: PendingApproval, answer: 'yes' | 'no'): string =>
  `sonata approve ${id} ${approval.number} --seen ${seenCode(id, approval)} --${answer}`;
