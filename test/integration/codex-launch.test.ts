import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { codexAgent } from '../../src/agents/codex';
import { turns } from '../../src/demo/model';
import { codexRig } from '../support/codex-rig';
import { writeFiles } from '../support/repository';

test('a seat starts one server, and another only if the settings are not as expected', async () => {
  const rig = await codexRig(turns([]));
  const { spec, at } = rig;
  writeFiles(at(), {
    'bin/codex': `#!/bin/sh\necho "$1 \${3%%:*}" >> ${at('starts')}\nexec '${resolve('node_modules/.bin/codex')}' "$@"\n`,
    'home/.config/pair-watch/config.json': JSON.stringify({ codexPath: at('bin/codex') }),
  });
  await rig.home.trust(at('main'));
  await codexAgent.probe(spec.env, spec.repository);
  const servers = async () => {
    writeFileSync(at('starts'), '');
    await codexAgent.probe(spec.env, spec.repository);
    await rig.launch();
    return readFileSync(at('starts'), 'utf8').match(/(?<=app-server ).*/g);
  };
  expect(await servers()).toEqual(['unix']);
  await rig.seat.stop();

  writeFiles(at('work'), { '.codex/config.toml': 'developer_instructions = "A rule of this branch."' });
  expect(await servers()).toEqual(['unix', 'unix']);
  await rig.turn(() => rig.send('hello'));
  const heard = JSON.stringify(rig.model.requests[0].body);
  expect(heard).toContain(`A rule of this branch.\\n\\n${spec.instructions}`);
});
