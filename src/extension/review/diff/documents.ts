import * as vscode from 'vscode';
import type { Audits } from '../audits';
import { ReadOnlyFiles } from './read-only-files';
import { type EvidenceFile, type FileVersion, queryOf, schemes } from './uris';

/** Serves versions of files, check logs and transcript records. */
export function provideDocuments(audits: Audits): vscode.Disposable {
  return vscode.Disposable.from(
    new ReadOnlyFiles(schemes.file, async (uri) => {
      const { root, revision, side } = queryOf<FileVersion>(uri);
      if (!revision) return side === 'after' ? 'This file is deleted.' : '';
      const [{ fileContent }, { env }] = await Promise.all([import('./versions'), audits.repository(root)]);
      return fileContent({ cwd: root, env }, revision, uri.path.slice(1));
    }),
    new ReadOnlyFiles(schemes.evidence, async (uri) => {
      const { file, record } = queryOf<EvidenceFile>(uri);
      const { logContent, recordContent } = await import('./records');
      return record === undefined ? logContent(file) : recordContent(file, record);
    }),
  );
}
