import * as t from 'io-ts';
import { orNull } from '../../system/outside-data.js';
import { readErrorBody } from '../failure/error-body.js';
import { GatewayError, malformed } from '../failure/errors.js';
import { isObject } from '../json.js';

/** `Ours`, once the compiler has seen that it admits all that the vendor's SDK describes. */
export type Admitting<Ours, Vendor extends Ours> = [Vendor] extends [Ours] ? Ours : never;

export const Text = orNull(t.string);

/** `t.partial` for what is checked on every token: it looks at the few fields that are there, not at all that may be. */
export function sparse<Props extends t.Props>(props: Props): t.Type<t.TypeOf<t.PartialC<Props>>> {
  const { name, validate } = t.partial(props);
  const codecs = new Map(Object.entries(props));
  const is = (value: unknown): value is t.TypeOf<t.PartialC<Props>> => {
    if (!isObject(value)) return false;
    for (const field in value)
      if (value[field] !== undefined && codecs.get(field)?.is(value[field]) === false) return false;
    return true;
  };
  return new t.Type(name, is, validate, t.identity);
}

export function shaped<Value>(codec: t.Type<Value>, value: unknown): Value {
  if (codec.is(value)) return value;
  const decoded = codec.decode(value);
  const trail = decoded._tag === 'Left' ? (decoded.left[0]?.context ?? []) : [];
  const path = trail.map(({ key }) => key).filter((key) => /\D/.test(key));
  throw malformed(`an event has the wrong shape${path.length > 0 ? ` at ${path.join('.')}` : ''}`);
}

/** For a JSON body that holds no reply. Some gateways put their complaint in one, under a 200. */
export const notAReply = (body: unknown): Error =>
  readErrorBody(body).message ? new GatewayError(body) : malformed("the reply is not a model's (check base_url)");

/** Gateways of every dialect report errors inside a 200 in these few ways. */
export function throwIfError(frame: unknown): void {
  if (isObject(frame) && (frame.error || frame.type === 'error' || frame.object === 'error'))
    throw new GatewayError(frame);
}
