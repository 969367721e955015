import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { quote } from 'shell-quote';
import * as z from 'zod';
import { parseJson } from '../../core/json';
import type { LimitWindow } from '../../core/usage';
import { readIfPresent } from '../../system/configuration';
import { logError } from '../../system/log';
import type { Settings } from './user-settings';

export const WINDOW_MINUTES = { five_hour: 5 * 60, seven_day: 7 * 24 * 60 };

const Window = z.object({ used_percentage: z.number(), resets_at: z.number().nullish() }).optional().catch(undefined);
const Input = z.object({ rate_limits: z.object({ five_hour: Window, seven_day: Window }) });
const Theirs = z.looseObject({ command: z.string().min(1) });

/** Only a status line is told the usage limit. Ours saves what it is told, and hands that on to the person's own. */
export function statusLine(file: string, theirs: Settings[]): object {
  const own = Theirs.safeParse(theirs.findLast(({ statusLine }) => statusLine)?.statusLine).data;
  const save = `told=$(cat); printf '%s\\n' "$told" > ${quote([file])}.$$ && mv ${quote([file])}.$$ ${quote([file])}`;
  const command = own ? `${save}; printf '%s\\n' "$told" | (\n${own.command}\n)` : save;
  return { ...own, type: 'command', command };
}

export function followLimits(file: string, seen: (windows: LimitWindow[]) => void): FSWatcher {
  let last: LimitWindow[] = [];
  const read = (): void => {
    const windows = windowsIn(file);
    if (!isDeepStrictEqual(windows, last)) seen(windows);
    last = windows;
  };
  read();
  return watch(dirname(file), (_event, name) => name === basename(file) && read()).on('error', logError);
}

function windowsIn(file: string): LimitWindow[] {
  const told = parseJson(Input, readIfPresent(file) ?? '')?.rate_limits;
  return (['five_hour', 'seven_day'] as const).flatMap((name) => {
    const { used_percentage: usedPercent, resets_at } = told?.[name] ?? {};
    const resetsAt = resets_at ? resets_at * 1000 : undefined;
    return usedPercent === undefined ? [] : { minutes: WINDOW_MINUTES[name], usedPercent, resetsAt };
  });
}
