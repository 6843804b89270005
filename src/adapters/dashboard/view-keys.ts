import { createHmac, timingSafeEqual } from 'node:crypto';

const TICKET_MS = 120_000;

const derived = (token: string, purpose: string): string =>
  createHmac('sha256', token).update(purpose).digest('base64url');

function isSame(given: string, wanted: string): boolean {
  const [theirs, ours] = [Buffer.from(given), Buffer.from(wanted)];
  return theirs.length === ours.length && timingSafeEqual(theirs, ours);
}

/** Opens the page's reports and nothing else. It lasts as long as the router's token, which it does not reveal. */
export const viewKeyOf = (token: string): string => derived(token, 'view');

export const isViewKey = (given: string, token: string): boolean => isSame(given, viewKeyOf(token));

/** Other users can read a browser's arguments, so it is started with this, which buys the view key once. */
export const ticketOf = (token: string, now: number): string => `${now}.${derived(token, `ticket ${now}`)}`;

export class Tickets {
  readonly #used = new Set<string>();

  redeem(given: string, token: string, now: number): boolean {
    const issuedAt = Number.parseInt(given, 10);
    if (!isSame(given, ticketOf(token, issuedAt)) || now - issuedAt > TICKET_MS || this.#used.has(given)) return false;
    this.#used.add(given);
    return true;
  }
}
