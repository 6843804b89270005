import type { Dialect } from '../dialect.js';
import { ChatDecoder } from './decoder.js';
import { encodeRequest } from './request.js';

export const dialect: Dialect = {
  encode: encodeRequest,
  decoder: (attempt, reply) => new ChatDecoder(attempt, reply),
};
