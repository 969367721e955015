import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { PairWatchError } from '../../core/errors';
import { limits } from '../../core/limits';
import { parseReport, type Report } from '../../core/report';

/** `-` is standard input. Reading stops just past the size limit, so an endless input is refused at once. */
export async function readReport(cwd: string, file: string): Promise<Report> {
  const source = file === '-' ? 'Standard input' : file;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(resolve(cwd, file))) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limits.reportBytes) break;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? `${resolve(cwd, file)} does not exist` : message;
    throw new PairWatchError(
      'input',
      `Cannot read the report: ${cause}.`,
      'Give --report a file, or - for standard input.',
    );
  }
  const text = Buffer.concat(chunks).toString();
  if (text.includes('\0'))
    throw new PairWatchError('input', `${source} is not UTF-8 text.`, 'Save the report as UTF-8.');
  return parseReport(text, source);
}
