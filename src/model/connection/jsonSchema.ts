import * as z from 'zod';
import { fileSchema, nodeSchema } from './schema';

/**
 * For completion and hovers. It is lenient where the reader is (letter case, a node as a plain URL),
 * and leaves unknown keys to the reader, which says more about them.
 */
export function connectionJsonSchema(): z.core.JSONSchema.BaseSchema {
  const schema = z.toJSONSchema(fileSchema, {
    target: 'draft-7',
    override: ({ zodSchema, jsonSchema }) => {
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.enum) {
        jsonSchema.anyOf = [{ enum: jsonSchema.enum }, { type: 'string' }];
        delete jsonSchema.enum;
      }
      if (zodSchema === nodeSchema) Object.assign(jsonSchema, { type: ['object', 'string'] });
    },
  });
  return { ...schema, title: 'Queuescope connections', allowComments: true, allowTrailingCommas: true };
}
