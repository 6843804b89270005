import { configFile } from './grammar.js';

/** The JSON Schema of sonata.toml, for editors. Rules that span several keys are beyond it. */
export const configSchema: object = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'sonata.toml',
  ...configFile.schema,
};
