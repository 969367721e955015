import { oneLine } from '../../../core/text';

const TICK_MS = 2000;

/** Shows every few seconds how long `work` has taken, and the last line that it has told. */
export async function withProgress<Result>(
  title: string,
  show: (step: string) => void,
  work: (tell: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  const startedAt = Date.now();
  let last = '';
  const timer = setInterval(
    () => show(`${title} (${Math.round((Date.now() - startedAt) / 1000)} s)${last && `: ${oneLine(last, 80)}`}`),
    TICK_MS,
  );
  try {
    return await work((line) => {
      last = line;
    });
  } finally {
    clearInterval(timer);
  }
}
