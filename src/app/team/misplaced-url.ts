export const URL_AS_ARGUMENT =
  "A database's URL is never an argument, since other programs and your shell's history would see it. " +
  'Run `sonata team join --as NAME`, and paste it at the prompt or pipe it in.';

/** A URL, with or without its scheme, or psql's `keyword=value` form. */
export const mayHoldPassword = (word: string): boolean => /:\/\/|:[^:@]*@|password\s*=/i.test(word);
