import { expect, test } from 'vitest';
import { turns } from '../../src/demo/model';
import { codexRig } from '../support/codex-rig';
import { writeFiles } from '../support/repository';

test("a seat's instructions follow those of its own branch's Codex settings", async () => {
  const rig = await codexRig(turns([]));
  const { spec, at } = rig;
  await rig.home.trust(at('main'));
  writeFiles(at('work'), { '.codex/config.toml': 'developer_instructions = "A rule of this branch."' });
  await rig.launch();
  await rig.turn(() => rig.send('hello'));
  const heard = JSON.stringify(rig.model.requests[0].body);
  expect(heard).toContain(`A rule of this branch.\\n\\n${spec.instructions}`);
});
