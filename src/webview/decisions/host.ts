import type { FromPanel, ToPanel } from '../../extension/decisions/messages';
import { connect } from '../host';

export const host = connect<FromPanel, ToPanel>();
