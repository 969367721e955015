/** Things that are going wrong. Of those that name a seat or a task, its id follows. */
type WarningTopic =
  'contract' | 'drift' | 'drift error' | 'drift warning' | `wait ${string}` | `conflict with ${string}`;

/** What a note on a task is about. A task has one note at most on each. */
export type NoteTopic =
  | WarningTopic
  | 'after'
  | 'chat'
  | 'checklist'
  | 'checks'
  | 'cli'
  | 'confinement'
  | 'dirty'
  | 'issue'
  | 'left out'
  | 'plan'
  | 'pull request'
  | 'relinked'
  | 'replaced'
  | 'sandbox'
  | 'saved'
  | 'settings'
  | 'submodules'
  | 'sync'
  | 'teardown'
  | 'trash'
  | 'unpushed base'
  | 'upstream'
  | 'validation'
  | `fallback ${string}`;

export type Notes = Partial<Record<NoteTopic, string>>;

export function isWarning(topic: NoteTopic): topic is WarningTopic {
  return ['contract', 'drift', 'wait', 'conflict'].includes(topic.split(' ')[0] ?? '');
}
