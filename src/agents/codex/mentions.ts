import * as z from 'zod';
import type { Connection } from './connection';

const skillLists = z.object({ data: z.array(z.object({ skills: z.array(z.object({ name: z.string() })) })) });

/** Codex loads the skill that `$name` or a link names, whoever wrote that. A space keeps it text. */
export async function withoutMentions(connection: Connection, text: string): Promise<string> {
  if (!/\$\w|\[@/.test(text)) return text;
  const { data } = await connection.ask(skillLists, 'skills/list', {});
  const names = new Set(data.flatMap(({ skills }) => skills.map(({ name }) => name)));
  return text
    .replace(/\[([$@])(?=[\w:-]+\]\s*\()/g, '[$1 ')
    .replace(/\$([\w:-]+)/g, (whole, name: string) =>
      names.has(name) || names.has(name.replace(/:+$/, '')) ? `$ ${name}` : whole,
    );
}
