import { parseJson } from '../../../system/outside-data.js';

/** A call's arguments as they arrive. Most gateways send what is new, and some send all that there is so far. */
export class Fragments {
  text = '';
  /** The length of `text` each time that a fragment began with all of it, and took its place. */
  readonly restarts: number[] = [];
  /** Kept apart, since reading the end of a text that grows would copy it for each fragment. */
  #endsInBrace = false;

  get isWhole(): boolean {
    return this.#endsInBrace && parseJson(this.text) !== undefined;
  }

  /** Whether `fragment` takes the place of arguments that are whole: it repeats them, or adds to them. */
  isReplacedBy(fragment: string): boolean {
    const { text } = this;
    return text === '{}' || fragment === text || fragment.startsWith(`${text.slice(0, -1)},`);
  }

  /** Returns how many characters were new. */
  add(fragment: string): number {
    const { length } = this.text;
    const opens = length > 0 && fragment.trimStart().startsWith('{');
    if (opens && fragment.startsWith(this.text)) {
      this.restarts.push(length);
      this.text = fragment;
    } else if (opens && this.isWhole && this.isReplacedBy(fragment)) this.replace(fragment);
    else this.text += fragment;
    const end = fragment.trimEnd();
    if (end) this.#endsInBrace = end.endsWith('}');
    return Math.max(0, this.text.length - length);
  }

  replace(text: string): void {
    this.text = text;
    this.restarts.length = 0;
  }
}
