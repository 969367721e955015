import { fromOctal } from './control-client';

/** tmux's name for each terminal mode that a program may have set. */
const MODES = {
  keypad_cursor_flag: 1,
  wrap_flag: 7,
  cursor_flag: 25,
  mouse_standard_flag: 1000,
  mouse_button_flag: 1002,
  mouse_all_flag: 1003,
  mouse_sgr_flag: 1006,
};
const POSITIONS = ['cursor_x', 'cursor_y', 'scroll_region_upper', 'scroll_region_lower'];
const FIELDS = ['pane_id', 'alternate_on', ...POSITIONS, ...Object.keys(MODES)];
/** Scrolls with the default background, so that a coloured line does not smear over the next. */
const NEWLINE = '\x1b7\x1b[m\n\x1b8\x1b[B\r';
const RESET = '\x1bc\x1b[?25h\x1b[?2004h';

export interface Screen {
  pane: string;
  /** Makes any terminal of the same size show the pane, with its history, cursor and modes. */
  drawing: string;
  /** The start of a sequence whose end the program has not yet written. */
  pending: Buffer;
}

export function captureCommands(target: string, historyLines: number): string[] {
  const capture = `capture-pane -p -t ${target}`;
  return [
    `display -p -t ${target} '${FIELDS.map((field) => `#{${field}}`).join(' ')}'`,
    `${capture} -eJ -S -${historyLines}`,
    `${capture} -eJaq`,
    `${capture} -PC`,
  ];
}

/** Takes the replies to `captureCommands`. */
export function readScreen([state = [], shown = [], saved = [], pending = []]: string[][]): Screen {
  const values = state.join('').split(' ');
  const field = (name: string): number => Number(values[FIELDS.indexOf(name)]);
  const [column, row, top, bottom] = POSITIONS.map((name) => field(name) + 1);
  const text = (lines: string[]): string => `${Buffer.from(lines.join(NEWLINE), 'latin1')}\x1b[m`;
  // Switching any mouse mode off ends them all, and the reset has done so already.
  const modes = Object.entries(MODES)
    .filter(([name]) => field(name) || !name.startsWith('mouse'))
    .map(([name, mode]) => `\x1b[?${mode}${field(name) ? 'h' : 'l'}`);
  const content = field('alternate_on') ? `${text(saved)}\x1b[?1049h\x1b[H${text(shown)}` : text(shown);
  return {
    pane: values[0] ?? '',
    drawing: `${RESET}${content}\x1b[${top};${bottom}r\x1b[${row};${column}H${modes.join('')}`,
    pending: fromOctal(pending.join('')),
  };
}
