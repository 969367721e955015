export const sourcePath = (index: number): string =>
  `src/area${Math.floor(index / 1000)}/part${Math.floor(index / 20)}/file${index}.js`;

/** JavaScript files of about 2 KB, twenty to a folder. */
export function sourceFiles(count: number): Record<string, string> {
  const content = (file: number): string =>
    Array.from(
      { length: 25 },
      (_, at) => `export function step${file}x${at}(value) {\n  return Math.max(value * ${at}, ${file}) + 1;\n}\n\n`,
    ).join('');
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [sourcePath(index), content(index)]));
}
