import * as vscode from 'vscode';
import type { AuditReference } from './subject';

export const schemes = { file: 'pair-watch-file', evidence: 'pair-watch-evidence', report: 'pair-watch-report' };

/** A file as a commit or a tree holds it. */
export interface FileVersion {
  root: string;
  /** Whose seat may be sent comments on it. */
  task?: string;
  side: 'before' | 'after';
  /** Absent on the side of a diff that lacks the file. */
  revision?: string;
}

export interface EvidenceFile {
  file: string;
  /** The one line of a transcript to show. Absent for a log. */
  record?: number;
}

export const fileUri = (path: string, { root, task, side, revision }: FileVersion): vscode.Uri =>
  uriOf(schemes.file, path, { root, task, side, revision });

export const evidenceUri = (name: string, evidence: EvidenceFile): vscode.Uri =>
  uriOf(schemes.evidence, name, evidence);

/** The file's name gives it our language, whose settings wrap its lines. */
export const reportUri = (title: string, reference: AuditReference): vscode.Uri =>
  uriOf(schemes.report, `${title}/Pair Watch Report`, reference);

export function queryOf<Query extends FileVersion | EvidenceFile | AuditReference>(uri: vscode.Uri): Query {
  return JSON.parse(uri.query);
}

export function isOurs({ scheme }: vscode.Uri): boolean {
  return Object.values(schemes).includes(scheme);
}

/** The query holds all that is needed to fill the document, so that its tab survives a reload. */
function uriOf(scheme: string, path: string, query: object): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: JSON.stringify(query) });
}
