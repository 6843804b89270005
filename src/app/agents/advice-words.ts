import type { Advice } from './advice.js';

export const adviceInWords = ({ basis, order }: Advice): string =>
  `${basis === 'ledger' ? 'Your own figures suggest' : 'The benchmark would order them'}: ${order.join(', ')}.`;
