import { describeSize } from '../core/text';
import type { Environment } from '../system/environment';
import { folderSize } from '../system/folders';
import type { Repository } from '../system/git';
import { placesFor } from '../system/places';
import type { DiagnosisItem } from './item';

/** What is kept only to save time. */
export async function checkSpares(repository: Repository, env: Environment): Promise<DiagnosisItem[]> {
  const places = placesFor(repository, env);
  const [checkouts, spares] = await Promise.all([folderSize(places.checkouts), folderSize(places.spares)]);
  if (checkouts + spares < 2 ** 20) return [];
  const message = `Check checkouts take ${describeSize(checkouts)}, and spare packages ${describeSize(spares)}. pair-watch doctor --free removes them.`;
  return [{ id: 'disk', status: 'ok', message }];
}
