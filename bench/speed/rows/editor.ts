import { startEditor } from '../../../test/support/editor';
import { type Row, repeat } from '../figures';
import { sourceFiles } from '../inputs/repository';
import { withStage } from '../stage';
import { begin } from './repository';

/** As the editor itself reports it, for the packaged extension in a repository with a running seat. */
export const editor: Row = (tell) =>
  withStage(sourceFiles(500), async (stage) => {
    await begin(stage);
    const { page, command, reload, stop } = await startEditor({ folder: stage.root, env: stage.env });
    try {
      const samples = await repeat(3, async (index) => {
        if (index > 0) await reload();
        await command('Developer: Show Running Extensions');
        const row = page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Pair Watch' });
        return Number(/(\d+)ms/.exec(await row.getByText(/Activation: \d+ms/).innerText())[1]);
      });
      tell({ what: 'Extension activation', samples, target: 50 });
    } finally {
      await stop();
    }
  });
