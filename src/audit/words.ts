const COMMON = new Set(
  `the and for with that this from into when then than not are was were has have had does should test tests its all any but now only
  also via per you your user can will use uses used new returns return`.split(/\s+/),
);

/** The stems of the words that carry meaning, with identifiers taken apart. */
export function stems(text: string): Set<string> {
  const words =
    text
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return new Set(
    words.filter((word) => !COMMON.has(word)).map((word) => word.replace(/(?<=...)(?:ing|ed|es|e|s|al|ion)$/, '')),
  );
}

export function identifiers(text: string): string[] {
  return text.match(/[A-Za-z_$][\w$]*/g) ?? [];
}

export function shared<Item>(a: Set<Item>, b: Set<Item>): number {
  return [...a].filter((item) => b.has(item)).length;
}

/** From 0, nothing in common, to 1, the same. */
export function similarity<Item>(a: Set<Item>, b: Set<Item>): number {
  return (2 * shared(a, b)) / (a.size + b.size || 1);
}

/** The first few, and how many more there are. */
export function listing(items: string[]): string {
  return items.slice(0, 5).join(', ') + (items.length > 5 ? ` and ${items.length - 5} more` : '');
}
