import type { DiffLine, FileChange } from '../core/audit';
import type { Contract } from '../core/contract';
import type { WorkHistory } from '../core/history';
import type { Report } from '../core/report';
import type { CheckResult, TestProbeResult } from '../core/verification';
import type { Prose } from './prose';

/** Everything that is known before any check runs. */
export interface StaticEvidence {
  contract: Contract;
  report: Report;
  history: WorkHistory;
  changes: FileChange[];
  prose: Prose;
  /** Folders that stand for the repository when a path is given in full. */
  roots: string[];
  found: Found;
  secrets: Secret[];
  /** Where the report quotes the messages of several commits: each message with its own commit. */
  steps?: StaticEvidence[];
}

/** What the report names and the diff alone does not settle. */
export interface Wanted {
  paths: string[];
  /** Files that the session edited and the diff lacks. */
  edited: string[];
  names: string[];
  commits: string[];
  /** Words by which to find the tests of the changed code. */
  subjects: string[];
}

export interface Found {
  /** The files of the tree that could be meant by a wanted path. */
  paths: string[];
  /** Those of `paths` that are symbolic links. */
  links: string[];
  /** The wanted paths that no diff can show: ignored, private or in a submodule. */
  ignored: string[];
  /** The reported or edited files that are on disk, and that a commit cannot hold. */
  leftOut: LeftOut[];
  /** Lines of the tree that hold a wanted name. A name that was not looked up has no entry. */
  names: Map<string, FileLine[]>;
  /** The text of files that the rules read: those with a wanted name, related tests and the root's manifest. */
  files: Map<string, string>;
  /** The wanted commits that exist. */
  commits: string[];
}

export interface LeftOut {
  path: string;
  cause: 'ignored' | 'private' | 'submodule';
  /** The rule that ignores it, or the submodule that holds it. */
  detail?: string;
}

export interface FileLine extends DiffLine {
  path: string;
}

/** Never holds the secret itself. */
export interface Secret {
  path: string;
  line: number;
  kind: string;
  /** Has the form of a credential, as a password in a URL has, but not of a known issuer's. */
  generic: boolean;
  /** The value is in the person's environment or private files, so it is real wherever it stands. */
  own?: boolean;
}

export interface FullEvidence extends StaticEvidence {
  checks: CheckResult[];
  probes: TestProbeResult[];
}
