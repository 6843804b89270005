import { expect, test } from '@jest/globals';
import { isViewKey, ticketOf, Tickets, viewKeyOf } from '../../../src/adapters/dashboard/view-keys.js';

test("a ticket works once, for two minutes, and only with its router's token", () => {
  const [tickets, ticket] = [new Tickets(), ticketOf('token', 1000)];
  expect(tickets.redeem(ticket, 'other', 1000)).toBe(false);
  expect(tickets.redeem(ticket, 'token', 121_001)).toBe(false);
  expect(tickets.redeem(ticket.replace('1000', '2000'), 'token', 2000)).toBe(false);
  expect([tickets.redeem(ticket, 'token', 121_000), tickets.redeem(ticket, 'token', 121_000)]).toEqual([true, false]);
});

test('only the view key is a view key', () => {
  const given = [viewKeyOf('token'), viewKeyOf('other'), 'token', ticketOf('token', 0), ''];
  expect(given.map((key) => isViewKey(key, 'token'))).toEqual([true, false, false, false, false]);
});
