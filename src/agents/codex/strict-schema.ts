// The API takes only schemas whose objects are closed and have no optional property. So an optional property is asked
// for as one that may be null, and such a null is taken out of the answer.

interface Schema {
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  [keyword: string]: unknown;
}

export function strictSchema({ $schema, default: _, ...schema }: Schema): Schema {
  const { properties, required = [], items, anyOf } = schema;
  if (items) return { ...schema, items: strictSchema(items) };
  if (anyOf) return { ...schema, anyOf: anyOf.map(strictSchema) };
  if (!properties) return schema;
  const strict = Object.entries(properties).map(([name, property]) => [
    name,
    required.includes(name) ? strictSchema(property) : { anyOf: [strictSchema(property), { type: 'null' }] },
  ]);
  return {
    ...schema,
    properties: Object.fromEntries(strict),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}

/** `schema` is the one that was given to `strictSchema`. */
export function withoutAddedNulls(value: unknown, { properties, required = [], items }: Schema = {}): unknown {
  if (Array.isArray(value)) return value.map((entry) => withoutAddedNulls(entry, items));
  if (!properties || typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([name, entry]) => entry !== null || required.includes(name));
  return Object.fromEntries(kept.map(([name, entry]) => [name, withoutAddedNulls(entry, properties[name])]));
}
