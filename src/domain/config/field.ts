import { getOrElseW, isRight, left, right, type Either } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';

/** The part of JSON Schema that the config needs. */
export interface JsonSchema {
  readonly type?: 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object';
  readonly description?: string;
  readonly default?: string | number;
  readonly deprecated?: boolean;
  readonly enum?: readonly string[];
  readonly pattern?: string;
  readonly minimum?: number;
  readonly exclusiveMinimum?: number;
  readonly maximum?: number;
  readonly items?: JsonSchema;
  readonly minItems?: number;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly propertyNames?: JsonSchema;
  readonly additionalProperties?: JsonSchema | false;
  readonly anyOf?: readonly JsonSchema[];
}

/** A codec for one value of the config, which can also describe itself and read past its own errors. */
export class Field<A> extends t.Type<A, unknown> {
  constructor(
    readonly schema: JsonSchema,
    validate: t.Validate<unknown, A>,
    /**
     * What is usable of an input, with `null` in place of each part that `decode` refuses. Rules that span keys read
     * this, and say nothing more about a `null`.
     */
    readonly salvage: (input: unknown) => A | null,
  ) {
    super(schema.type ?? 'value', (input): input is A => isRight(validate(input, [])), validate, t.identity);
  }

  describe(description: string, notes: Pick<JsonSchema, 'default' | 'deprecated' | 'properties'> = {}): Field<A> {
    return new Field({ ...this.schema, description, ...notes }, this.validate, this.salvage);
  }
}

/** A TOML date is an object too, and must not pass for an empty table. */
export const anyTable = t.refinement(t.UnknownRecord, (input) => !(input instanceof Date));

/** Never the value itself, which may be a secret. */
function kindOf(input: unknown): string {
  if (Array.isArray(input)) return 'a list';
  if (typeof input === 'string') return 'text in quotes';
  if (typeof input === 'boolean') return 'true or false';
  if (typeof input === 'number') return 'a number';
  return anyTable.is(input) ? 'a table' : 'a date or time';
}

const mismatch = (wanted: string, input: unknown): string => `must be ${wanted}, not ${kindOf(input)}.`;

/** A value with no parts. `parse` fails with a sentence for the user. */
export function scalar<I, A>(
  base: t.Type<I>,
  wanted: string,
  schema: JsonSchema,
  parse: (input: I) => Either<string, A>,
): Field<A> {
  const read = (input: unknown): Either<string, A> => (base.is(input) ? parse(input) : left(mismatch(wanted, input)));
  return new Field(
    schema,
    (input, context) => {
      const result = read(input);
      return isRight(result) ? result : t.failure(input, context, result.left);
    },
    (input) => getOrElseW(() => null)(read(input)),
  );
}

export interface Walker {
  /** Decodes the part at `keys` below this value, or gives `null`. */
  visit<B>(keys: readonly string[], field: Field<B>, input: unknown): B | null;
  /** Refuses the part at `keys`. The message may depend on where in the file this value is. */
  refuse(keys: readonly string[], message: (context: t.Context) => string): void;
}

/** A value with parts. One `walk` serves both decoding, which gathers every error, and salvage. */
export function composite<I, A>(
  base: t.Type<I>,
  wanted: string,
  schema: JsonSchema,
  walk: (input: I, walker: Walker) => A,
): Field<A> {
  const validate: t.Validate<unknown, A> = (input, context) => {
    if (!base.is(input)) return t.failure(input, context, mismatch(wanted, input));
    const errors: t.Errors = [];
    const below = (keys: readonly string[], actual?: unknown): t.Context =>
      keys.reduce((above, key) => t.appendContext(above, key, t.unknown, actual), context);
    const value = walk(input, {
      visit(keys, field, part) {
        const result = field.validate(part, below(keys, part));
        if (isRight(result)) return result.right;
        for (const error of result.left) errors.push(error);
        return null;
      },
      refuse: (keys, message) => errors.push({ value: undefined, context: below(keys), message: message(context) }),
    });
    return errors.length > 0 ? t.failures(errors) : right(value);
  };
  const salvager: Walker = { visit: (_keys, field, part) => field.salvage(part), refuse: () => undefined };
  return new Field(schema, validate, (input) => (base.is(input) ? walk(input, salvager) : null));
}

/** The keys that lead from the top of the file to a context. */
export const pathOf = (context: t.Context): (string | number)[] =>
  context.slice(1).map(({ key }, index) => (Array.isArray(context[index]?.actual) ? Number(key) : key));
