/** `items` with `item` put in or taken out. */
export function toggled<Item>(items: readonly Item[], item: Item, present: boolean): Item[] {
  const others = items.filter((each) => each !== item);
  return present ? [...others, item] : others;
}
