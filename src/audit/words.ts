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

/** False for text in which the words that English cannot do without are missing. Quotations do not count. */
export function isEnglish(text: string): boolean {
  const own = text.slice(0, 5000).replace(/`[^`]*`|"[^"]*"|[„“«「][^“”»」]*[“”»」]/g, ' ');
  const count = (pattern: RegExp): number => own.match(pattern)?.length ?? 0;
  const english = count(
    /\b(?:the|and|to|of|is|it|for|with|that|this|on|all|not|now|when|should|add|fix|make|from|[a-z]{3,}(?:ed|ing))\b/gi,
  );
  return (
    count(/[^\p{Script=Latin}\P{L}]/gu) <= english * 3 &&
    (english * 12 >= count(/\p{L}+/gu) || count(/\p{L}+/gu) < 6 || (english > 0 && !/[^\p{ASCII}\P{L}]/u.test(own)))
  );
}
