/** Orders versions by their numbers. `Intl.Collator` would too, but loading it delays every command. */
export function byVersion(one: string, other: string): number {
  const [a, b] = [padded(one), padded(other)];
  return Number(a > b) - Number(a < b);
}

function padded(version: string): string {
  return version.replace(/\d+/g, (number) => number.padStart(16, '0'));
}
