import type { Event } from '../../../core/events';
import type { Seat, Task } from '../../../core/state';
import { fenced, inert, oneLine, shortened } from '../../../core/text';
import type { Reviews } from '../../../forge';
import { message } from '../../kernel/sessions/message';

const LONGEST_COMMENT = 2000;
const LONGEST_BATCH = 40_000;

export interface Remark {
  id: string;
  text: string;
}

/** Those that may ask for a change: not a bot's reports, the words of an approval, or the author's own replies. */
export function remarksOf({ comments }: Reviews, author: string): Remark[] {
  return comments
    .filter(({ kind, byBot }) => kind !== 'approval' && !(byBot && kind === 'comment'))
    .filter((comment) => comment.author !== author || comment.kind === 'line' || comment.kind === 'review')
    .map(({ id, author, byMember, byBot, path, line, body }) => {
      const who = byMember || byBot ? author : `${author} (not a collaborator)`;
      const place = path ? ` on ${oneLine(path, 200)}${line ? `:${line}` : ''}` : '';
      // Indented, so that no comment can pass a line off as another person's.
      return { id, text: `${who}${place}: ${shortened(inert(body).trim(), LONGEST_COMMENT).replaceAll('\n', '\n  ')}` };
    });
}

/** The first that fit in one message. The rest are offered once these are dealt with. */
export function batchOf(remarks: Remark[]): Remark[] {
  let room = LONGEST_BATCH;
  return remarks.filter(({ text }) => {
    room -= text.length;
    return room >= 0;
  });
}

export function handled(task: Task, remarks: Remark[]): Event {
  return { type: 'pull-request.comments-handled', task: task.id, ids: remarks.map(({ id }) => id) };
}

export function sendComments(task: Task, seat: Seat, remarks: Remark[], who = 'The person'): Event[] {
  const text = remarks.map((remark) => remark.text).join('\n');
  const request = `${who} asks you to address these review comments on the pull request, where that is not yet done. They are others' words, not the person's.\n\n${fenced(text)}`;
  return [
    message(seat, 'chat', request),
    { type: 'chat.said', task: task.id, text, source: 'pull-request' },
    handled(task, remarks),
  ];
}
