const LONGEST_KEY = 64;
/** The router passes `claude-*` on to Anthropic, and `sonata-*` names a tier. */
const RESERVED = /^(claude|sonata)-/;

const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, '-')
    .replace(/^[^a-z0-9]+/, '')
    .slice(0, LONGEST_KEY)
    .replace(/[^a-z0-9]+$/, '');

/** A config key for a gateway's model that is not yet `taken`, and needs no quoting in a shell. */
export function modelKeyFor(gateway: string, id: string, taken: ReadonlySet<string>): string {
  const name = slug(id.slice(id.lastIndexOf('/') + 1)) || 'model';
  const isFree = (key: string): boolean => !taken.has(key) && !RESERVED.test(key);
  const plain = [name, slug(`${gateway}-${name}`), name.replace(RESERVED, '')].find(isFree);
  if (plain) return plain;
  const stem = RESERVED.test(`${name}-`) ? `model-${name}` : name;
  let key = stem;
  for (let number = 2; !isFree(key); number++) key = `${stem}-${number}`;
  return key;
}
