import { delimiter } from 'node:path';
import type * as vscode from 'vscode';
import { withoutMarkers } from '../system/environment';

/** Appended, so that a `pair-watch` which the person installed still comes first. */
export async function putCliOnPath(context: vscode.ExtensionContext, programs: string): Promise<void> {
  const [{ userPlaces }, { installPrograms }] = await Promise.all([
    import('../system/places'),
    import('../system/programs'),
  ]);
  const places = userPlaces(withoutMarkers(process.env));
  const variables = context.environmentVariableCollection;
  variables.description = 'Adds the pair-watch command';
  // Once more when the shell is up, because a login profile may set PATH afresh.
  variables.append('PATH', delimiter + places.bin, { applyAtProcessCreation: true, applyAtShellIntegration: true });
  await installPrograms(programs, places);
}
