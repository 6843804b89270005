import { useState } from 'preact/hooks';

/** A choice that is kept in the address, so that it outlives a reload or a change of view, and each tab has its own. */
export function useChoice<Value extends string>(
  name: string,
  options: readonly Value[],
): [chosen: Value | undefined, choose: (value: Value) => void] {
  const [chosen, setChosen] = useState(() => new URLSearchParams(location.search).get(name));
  function choose(value: Value): void {
    const address = new URL(location.href);
    address.searchParams.set(name, value);
    history.replaceState(null, '', address);
    setChosen(value);
  }
  return [options.find((option) => option === chosen), choose];
}
