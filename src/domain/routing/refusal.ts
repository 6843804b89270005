/** Why the router does not answer a request. The entry adapter gives each kind its status. */
export type RefusalKind =
  /** The request itself is wrong, or too long for every candidate. */
  | 'bad-request'
  | 'too-large'
  | 'cap'
  /** The config, trust, the token or a key: nothing that waiting will mend. */
  | 'forbidden'
  /** Every candidate failed, and some may recover. */
  | 'overloaded';

export interface Refusal {
  readonly kind: RefusalKind;
  readonly message: string;
  /** How long until a retry can succeed, where that is known. */
  readonly retryInMs?: number;
}

export const NO_TOKEN: Refusal = {
  kind: 'forbidden',
  message:
    "This request does not carry the router's token. Run `sonata route on` in the project, or start Claude Code " +
    'with `sonata code`; `sonata env` prints the variables for any other client.',
};

// Claude Code retries for about three minutes, whether or not that can help.
const CLIENT_PATIENCE_MS = 180_000;

export const isWorthRetrying = ({ kind, retryInMs = 0 }: Refusal): boolean =>
  kind === 'overloaded' && retryInMs <= CLIENT_PATIENCE_MS;

const STATUSES: Readonly<Record<RefusalKind, number>> = {
  'bad-request': 400,
  cap: 402,
  forbidden: 403,
  'too-large': 413,
  overloaded: 529,
};

/** Never 401, which Claude Code retries for minutes, or 404, whose message it hides. */
export const statusOf = ({ kind }: Refusal): number => STATUSES[kind];
