const endOf = (path: string, folders: number): string => path.split('/').slice(-folders).join('/');

/** Names a project by its folder, with as many folders above it as tell it from the others: `work/shop`, `play/shop`. */
export function projectNames(paths: readonly string[]): (path: string) => string {
  const all = [...new Set(paths)];
  function nameOf(path: string, folders: number): string {
    const name = endOf(path, folders);
    const isShared = all.some((other) => other !== path && endOf(other, folders) === name);
    return isShared ? nameOf(path, folders + 1) : name || path;
  }
  return (path) => nameOf(path, 1);
}
