import { type ErrorKind, PairWatchError } from '../core/errors';

/** A repository on a forge. */
export interface Project {
  host: string;
  owner: string;
  name: string;
}

/** An issue or a pull request. */
export interface Reference extends Project {
  number: number;
}

/** All text in these was written by others. */
export interface Comment {
  /** Unique within its issue or pull request. */
  id: string;
  /** `line` begins a thread on a line, and `comment` is in the conversation. */
  kind: 'review' | 'approval' | 'line' | 'reply' | 'comment';
  author: string;
  body: string;
  /** The author owns the repository, or is a member or a collaborator. */
  byMember: boolean;
  byBot: boolean;
  path?: string;
  line?: number;
}

export interface Issue {
  url: string;
  title: string;
  body: string;
  author: string;
  state: 'open' | 'closed';
  /** The number is that of a pull request. */
  isPullRequest: boolean;
  comments: Comment[];
}

export interface Branch {
  /** Absent when the fork was deleted. */
  project?: Project;
  branch: string;
  commit: string;
}

export interface PullRequest {
  url: string;
  title: string;
  body: string;
  author: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  head: Branch;
  base: Branch;
  /** False too while the forge is still working it out. */
  conflicts: boolean;
  /** What the merge put on the base. */
  mergeCommit?: string;
}

export interface CiCheck {
  id: string;
  name: string;
  /** `stopped`: it was cancelled, or waits for somebody's leave to run. */
  state: 'pending' | 'passed' | 'failed' | 'stopped' | 'skipped';
  url?: string;
  /** What the check says of itself. */
  summary: string;
  hasLog: boolean;
}

export interface Reviews {
  verdict?: 'approved' | 'changes-requested';
  comments: Comment[];
}

/** What Pair Watch asks of a forge. Every failure is a `ForgeError`. Reading again what has not changed is cheap. */
export interface Forge {
  project(project: Project): Promise<Project & { defaultBranch: string; parent?: Project }>;
  /** Nothing if there is no such branch. */
  branch(project: Project, name: string): Promise<{ commit: string; isProtected: boolean } | undefined>;
  issue(issue: Reference): Promise<Issue>;
  pullRequest(pull: Reference): Promise<PullRequest>;
  /** The open one that comes from this branch of this repository, and no other fork's. */
  findPullRequest(project: Project, from: Project, branch: string): Promise<PullRequest | undefined>;
  openPullRequest(
    project: Project,
    draft: { from: Project; branch: string; base: string; title: string; body: string; draft: boolean },
  ): Promise<PullRequest>;
  editPullRequest(pull: Reference, changes: { body?: string; base?: string }): Promise<PullRequest>;
  reviews(pull: Reference): Promise<Reviews>;
  checks(project: Project, commit: string): Promise<CiCheck[]>;
  log(project: Project, check: CiCheck): Promise<string>;
}

const KINDS = {
  'missing-gh': 'prerequisite',
  'logged-out': 'prerequisite',
  'no-remote': 'prerequisite',
  'rate-limit': 'failed',
  'no-network': 'failed',
  'bad-reply': 'failed',
  'not-found': 'input',
  'protected-branch': 'refused',
  forbidden: 'refused',
  rejected: 'refused',
} satisfies Record<string, ErrorKind>;

export class ForgeError extends PairWatchError {
  constructor(
    readonly reason: keyof typeof KINDS,
    message: string,
    hint: string,
    /** Epoch milliseconds before which the forge wants no request. */
    readonly retryAt?: number,
  ) {
    super(KINDS[reason], message, hint);
  }
}

/** Logs expire, and not every login may read what GitHub Actions did. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof ForgeError && ['not-found', 'forbidden'].includes(error.reason)) return undefined;
  throw error;
}

export function fullName({ owner, name }: Project): string {
  return `${owner}/${name}`;
}

export function isSameProject(one: Project, other: Project | undefined): boolean {
  const spelled = (project: Project): string => `${project.host}/${fullName(project)}`.toLowerCase();
  return other !== undefined && spelled(one) === spelled(other);
}
