type Name = 'view-key' | 'theme';

const unsaved = new Map<Name, string>();

// Unlike a cookie, storage belongs to one port. A browser that blocks site data throws at any use of it.

export function remember(name: Name, value: string): void {
  try {
    localStorage.setItem(`sonata-${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}

export function recall(name: Name): string | undefined {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`sonata-${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}
