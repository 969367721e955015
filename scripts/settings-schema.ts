import { writeFileSync } from 'node:fs';
import * as z from 'zod';
import { settingsSchema } from '../src/core/settings';

const schema = {
  ...z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }),
  allowComments: true,
  allowTrailingCommas: true,
};
writeFileSync('media/settings.schema.json', `${JSON.stringify(schema, null, 2)}\n`);
