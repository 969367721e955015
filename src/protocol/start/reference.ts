import { PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import { baseRemote, parseReference, type Reference } from '../../forge';
import type { GitContext } from '../../system/git';

/** An issue or a pull request, given as 12, #12 or its address. */
export async function findReference(context: GitContext, given: string): Promise<Reference> {
  const number = /^#?([1-9]\d{0,8})$/.exec(given.trim())?.[1];
  const reference = number ? { ...(await baseRemote(context)).project, number: Number(number) } : parseReference(given);
  if (reference) return reference;
  throw new PairWatchError(
    'input',
    `"${oneLine(given)}" is neither the number nor the address of an issue or a pull request.`,
    'Give one such as 12 or https://github.com/OWNER/NAME/issues/12.',
  );
}
