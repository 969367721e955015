import { expect, test } from 'vitest';
import { script, testRig, write } from '../support/rig';

const lines = (first: string, last: string) => `${first}\n${'same\n'.repeat(10)}${last}\n`;

test('seats whose live changes would conflict are flagged, until that is no longer so', async () => {
  const ask = { tool: 'ask', input: { question: 'More?' } };
  const edit = (first: string, last: string) => [{ shell: `printf '${lines(first, last)}' > list.txt` }, ask];
  const rig = await testRig(
    script([
      { when: /Alpha/, steps: [write('alpha.txt', 'a\n'), ...edit('alpha', 'end')] },
      { when: /Beta/, steps: edit('beta', 'end') },
      { when: /answered: Move it/, steps: edit('top', 'beta') },
    ]),
    { files: { 'list.txt': lines('top', 'end') } },
  );
  const objects = rig.git('count-objects');
  await Promise.all(['Alpha', 'Beta'].map((goal) => rig.start('codex', goal, '--check', 'true')));
  const notes = (overview) => overview.tasks.flatMap((task) => task.notes.filter((note) => /conflict/.test(note)));
  const flagged = await rig.until((overview) => notes(overview).length === 2 && notes(overview));
  expect(flagged.sort()).toEqual(['Would conflict with alpha in list.txt.', 'Would conflict with beta in list.txt.']);

  const { id } = await rig.until(({ decisions }) => decisions.find(({ task }) => task === 'beta'));
  await rig.json('answer', id, 'Move it');
  await rig.until((overview) => notes(overview).length === 0);
  await rig.until(({ tasks }) => tasks.find(({ id }) => id === 'alpha').changes?.files === 2);
  expect(rig.git('count-objects'), 'watching stores nothing').toBe(objects);
});
