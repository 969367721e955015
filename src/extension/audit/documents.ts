import * as vscode from 'vscode';
import type { Audits } from './audits';
import { type EvidenceFile, type FileVersion, queryOf, schemes } from './uris';

/** Read-only documents for versions of files, check logs and transcript records. */
export function provideDocuments(audits: Audits): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(schemes.file, {
      async provideTextDocumentContent(uri) {
        const { root, revision } = queryOf<FileVersion>(uri);
        if (!revision) return '';
        const [{ fileContent }, { env }] = await Promise.all([import('./contents'), audits.repository(root)]);
        return fileContent({ cwd: root, env }, revision, uri.path.slice(1));
      },
    }),
    vscode.workspace.registerTextDocumentContentProvider(schemes.evidence, {
      async provideTextDocumentContent(uri) {
        const { file, record } = queryOf<EvidenceFile>(uri);
        const { logContent, recordContent } = await import('./contents');
        return record === undefined ? logContent(file) : recordContent(file, record);
      },
    }),
  );
}
