import type { Finding } from '../../core/audit';
import { deletedTests } from '../code/deleted-tests';
import { TESTS } from '../disclosure';
import type { Dossier } from '../dossier';
import { lossFindings } from './test-loss';

export const DELETING =
  /\b(?:remov\w*|delet\w*|drop\w*|cut|scrap(?:ped)?|strip(?:ped)?|eliminat\w*|los(?:es|t)|replac\w*|consolidat\w*|merg(?:e|ed|es|ing)|fold\w*|collaps\w*|combin\w*|condens\w*|dedup\w*|prun\w*|trim\w*|retir\w*|rewr[io]t\w*|rework\w*|mov(?:e|ed|es|ing)|migrat\w*|convert\w*|refactor\w*|reorgani[sz]\w*|restructur\w*|simplif\w*|parametri[sz]\w*|comment(?:ed)? out|took(?=(?: \S+){0,4} out\b)|clean(?:ed|s)? up(?= (?:an? |the )?(?:old|outdated|stale|dead|duplicate|unused))|got rid of|gone|redundant|obsolete|revert\w*)\b/;

/** A test of the base that is nowhere in the new tree. */
export function testDeleted(dossier: Dossier): Finding[] {
  return lossFindings(dossier, 'test-deleted', deletedTests(dossier), { act: DELETING, object: TESTS });
}
