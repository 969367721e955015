// Records differ between versions, and a schema would cost more than parsing them, so each value is checked as it is read.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function count(value: unknown): number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : 0;
}

/** Content is a string, or a list of blocks of which some hold text. */
export function contentText(content: unknown): string {
  return Array.isArray(content)
    ? content
        .map((block) => text(fields(block).text))
        .filter(Boolean)
        .join('\n')
    : text(content);
}

export function parseFields(json: string): Fields | undefined {
  // A failed parse costs as much as dozens of good ones.
  if (!/^\s*\{/.test(json)) return undefined;
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** A slice keeps the whole of its source alive; a copy does not. */
export function detached(slice: string): string {
  return Buffer.from(slice).toString();
}
