import { ofAllClis } from '../core/candidate';

export type Environment = Record<string, string>;

/** Variables that tie a process to the editor, terminal, repository or agent session that started it. */
const INHERITED_MARKER =
  /^(VSCODE_|ELECTRON_|TMUX$|TMUX_PANE$|TERM_PROGRAM|NODE_CHANNEL_|PAIR_WATCH_LAUNCH$|NODE_TEST_CONTEXT$|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)$)/;
const MARKERS = [INHERITED_MARKER, ...ofAllClis(({ variables }) => variables.markers)];

export function withoutMarkers(env: NodeJS.ProcessEnv): Environment {
  const kept = Object.entries(env).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && !MARKERS.some((marker) => marker.test(entry[0])),
  );
  return Object.fromEntries(kept);
}

/** Keeps calls to the watcher, which carry a token, away from the user's proxy. */
export function loopbackUnproxied(env: Environment): Environment {
  const bypassed = env.no_proxy || env.NO_PROXY;
  const direct = bypassed === '*' ? bypassed : [bypassed, '127.0.0.1'].filter(Boolean).join(',');
  return { NO_PROXY: direct, no_proxy: direct };
}
