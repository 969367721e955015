import type { Row } from './row';

/** Brings `shown` up to date in place, and returns the fewest rows that must be drawn again, each with its children. */
export function update(shown: Row, fresh: Row): Row[] {
  if (looks(shown) !== looks(fresh)) return [Object.assign(shown, fresh)];
  return (shown.children ?? []).flatMap((child, index) => update(child, fresh.children?.[index] ?? child));
}

function looks(row: Row): string {
  return JSON.stringify({ ...row, children: row.children?.map(({ id }) => id) });
}
