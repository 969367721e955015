/** Codex settings, by dotted key. */
export type Settings = Record<string, unknown>;

export function serverArguments(listen: string, settings: Settings): string[] {
  return ['app-server', '--listen', listen, ...settingFlags(settings)];
}

export function settingFlags(settings: Settings): string[] {
  return defined(settings).flatMap(([key, value]) => ['-c', `${key}=${inlineToml(value)}`]);
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value === 'object' && value !== null) {
    return `{${defined(value)
      .map(([key, entry]) => `${inlineToml(key)}=${inlineToml(entry)}`)
      .join(',')}}`;
  }
  // A JSON string is a TOML string, but for this one character.
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

function defined(table: object): [string, unknown][] {
  return Object.entries(table).filter(([, value]) => value !== undefined);
}
