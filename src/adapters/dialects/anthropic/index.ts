import type { Dialect } from '../dialect.js';
import { AnthropicDecoder } from './decoder.js';
import { encodeRequest } from './request.js';

export const dialect: Dialect = {
  encode: encodeRequest,
  decoder: (attempt, reply) => new AnthropicDecoder(attempt, reply),
};
