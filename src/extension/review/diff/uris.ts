import * as vscode from 'vscode';

export const schemes = { file: 'pair-watch-file', evidence: 'pair-watch-evidence' };

/** A file as a commit or a tree holds it. */
export interface FileVersion {
  root: string;
  /** Whose seat may be sent comments on it. */
  task?: string;
  branchAudit?: string;
  side: 'before' | 'after';
  /** Absent on the side of a diff that lacks the file. */
  revision?: string;
}

export interface EvidenceFile {
  file: string;
  /** The one line of a transcript to show. Absent for a log. */
  record?: number;
}

export const fileUri = (path: string, { root, task, branchAudit, side, revision }: FileVersion): vscode.Uri =>
  uriOf(schemes.file, path, { root, task, branchAudit, side, revision });

export const evidenceUri = (name: string, evidence: EvidenceFile): vscode.Uri =>
  uriOf(schemes.evidence, name, evidence);

export function queryOf<Query extends FileVersion | EvidenceFile>(uri: vscode.Uri): Query {
  return JSON.parse(uri.query);
}

/** The query holds all that is needed to fill the document, so that its tab survives a reload. */
function uriOf(scheme: string, path: string, query: object): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: JSON.stringify(query) });
}
