const LONGEST = 32;

/** A short name for a goal's first line, in the goal's own script. Latin letters lose their accents. */
export function nameFor(goal: string): string {
  const line = (goal.split('\n')[0] ?? '').slice(0, 500).normalize('NFKD');
  const plain = line.replace(/(?<=\p{Script=Latin})\p{M}+/gu, '').normalize('NFC');
  // By way of capitals, so that ß becomes ss.
  const words = plain
    .toUpperCase()
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? ['task'];
  const letters = [...words.join('-')];
  if (letters.length <= LONGEST) return letters.join('');
  return letters
    .slice(0, LONGEST + 1)
    .join('')
    .replace(/(-(a|an|and|for|in|of|on|the|to|with))*-[^-]*$/, '');
}

export function freeName(name: string, taken: (id: string) => boolean): string {
  let id = name;
  for (let number = 2; taken(id); number++) id = `${name}-${number}`;
  return id;
}
