const LONGEST = 32;

/** A short name for a goal's first line, in letters that can be typed anywhere. Other scripts are spelled out. */
export async function nameFor(goal: string): Promise<string> {
  const line = (goal.split('\n')[0] ?? '').slice(0, 500).normalize('NFC');
  const spelled = /\P{ASCII}/u.test(line) ? await spellOut(line) : line;
  const words = spelled.toLowerCase().match(/[a-z0-9]+/g) ?? ['task'];
  const joined = words.slice(0, LONGEST).join('-');
  if (joined.length <= LONGEST) return joined;
  return joined.slice(0, LONGEST + 1).replace(/(-(a|an|and|for|in|of|on|the|to|with))*-[^-]*$/, '');
}

async function spellOut(line: string): Promise<string> {
  // Its tables are large, and most goals do without them.
  const { default: anyAscii } = await import('any-ascii');
  // Each Chinese character is a syllable, with no space around it.
  const spaced = line.replace(/\p{Script=Han}/gu, ' $& ').replace(/[\p{S}\p{P}]/gu, ' ');
  return anyAscii(spaced).replace(/['`]/g, '');
}

export function freeName(name: string, taken: (id: string) => boolean): string {
  let id = name;
  for (let number = 2; taken(id); number++) id = `${name}-${number}`;
  return id;
}
