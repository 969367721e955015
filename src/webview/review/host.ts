import type { FromPage, PageState } from '../../extension/review/page/messages';
import { connect } from '../host';

/** What brings the page back as it was left. */
interface Kept {
  reference?: PageState['reference'];
  scroll?: number;
}

export const host = connect<FromPage, Partial<PageState>, Kept>();

export function keep(change: Kept): void {
  host.setState({ ...host.getState(), ...change });
}
