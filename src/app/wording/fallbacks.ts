import type { FallbackReason } from '../../ports/index.js';

const REASONS: Readonly<Record<FallbackReason, string>> = {
  'no-key': "the classifier's key is missing",
  untrusted: "the classifier's host is not trusted",
  'empty-task': 'the task was empty',
  timeout: 'no answer came in time',
  unreachable: 'the classifier could not be reached',
  refused: 'the classifier refused the request',
  'invalid-answer': 'the answer was not one of its tiers',
  'low-confidence': 'confidence was too low',
};

export const describeFallback = (reason: FallbackReason): string => REASONS[reason];
