/** `all`, with the items of `order` in that order in the places that they hold. The others do not move. */
export function inTheirPlaces<Item>(all: readonly Item[], order: readonly Item[]): Item[] {
  const left = [...order];
  return all.flatMap((item) => (order.includes(item) ? left.splice(0, 1) : [item]));
}
