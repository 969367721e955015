import type { Environment } from '../../system/environment';
import type { SeatSpec } from '../agent';
import { WEEK_SECONDS } from '../hook-payload';
import { LAUNCH_HEADER } from '../markers';
import { PLUGIN } from '../plugin/installer';
import { confinementSettings } from './confinement';
import { seatFiles } from './files';
import type { HookAction } from './hook-program';
import { statusLine } from './status-line';
import { EDIT_TOOLS, OUR_TOOLS } from './tool-calls';
import { approvesEdits, type Settings } from './user-settings';

/** What `--settings` adds to `theirs`, the settings of the user and of the project. */
export function seatSettings(spec: SeatSpec, theirs: Settings[], env: Environment): object {
  // Where they approve edits anywhere, only our hook keeps the file tools in the worktree, and it must not fail open.
  const guardEdits = theirs.some(approvesEdits) && spec.confinement.mode !== 'off';
  return {
    ...confinementSettings(spec),
    env,
    // A project's `true` would silence our hooks.
    disableAllHooks: false,
    // So would a list that lacks our address. A list of ours alone would silence the user's.
    allowedHttpHookUrls: theirs.some((each) => each.allowedHttpHookUrls) ? [urlOf(spec, '/hook')] : undefined,
    // A question waits in the panel for as long as the person takes.
    askUserQuestionTimeout: 'never',
    // Without this the transcript does not record the end of a turn.
    showTurnDuration: true,
    crossSessionInbound: 'accept',
    enabledPlugins: { [PLUGIN]: false },
    statusLine: statusLine(seatFiles(spec.privateDir).status, theirs),
    hooks: hooks(spec, guardEdits),
  };
}

export function mcpConfig(spec: SeatSpec, launch: string): object {
  return { mcpServers: { pair_watch: { ...httpTarget(spec, '/mcp', { [LAUNCH_HEADER]: launch }), alwaysLoad: true } } };
}

/**
 * Frequent hooks go over plain HTTP and not through the MCP connection: once calls on that have failed for a quarter of
 * a minute, Claude Code drops the server for good. This way only our own tools use it, each after a revival.
 */
function hooks(spec: SeatSpec, guardEdits: boolean): object {
  const http = { ...httpTarget(spec, '/hook'), timeout: 30 };
  // A call waits here for set-up, and for the person if that fails.
  const hold = { ...http, timeout: WEEK_SECONDS };
  const program = (action: HookAction, options?: object): object => ({
    type: 'command',
    command: spec.hookProgram,
    args: [action, spec.privateDir],
    ...options,
  });
  const revive = program('revive', { async: true });
  const edits = EDIT_TOOLS.join('|');
  return {
    SessionStart: [{ hooks: [program('start', { timeout: WEEK_SECONDS, statusMessage: 'Waiting for Pair Watch' })] }],
    FileChanged: [{ hooks: [program('fetch', { asyncRewake: true })] }],
    UserPromptSubmit: [{ hooks: [http, revive] }],
    PreToolUse: [
      { matcher: `^(?!(${edits})$)`, hooks: [hold] },
      { matcher: edits, hooks: guardEdits ? [{ ...hold, onFailure: 'block' }, revive] : [hold] },
      { matcher: `^${OUR_TOOLS}.*`, hooks: [program('revive')] },
    ],
    PostToolUse: [{ hooks: [http] }],
    PostToolUseFailure: [{ hooks: [http] }],
    PermissionRequest: [{ hooks: [program('ask', { timeout: WEEK_SECONDS })] }],
    Stop: [{ hooks: [http, revive] }],
    StopFailure: [{ hooks: [http, revive] }],
    // A minute after the turn, for a watcher that died while it was verifying the report.
    Notification: [{ matcher: 'idle_prompt', hooks: [revive] }],
  };
}

function httpTarget(spec: SeatSpec, path: string, more?: object): object {
  return { type: 'http', url: urlOf(spec, path), headers: { Authorization: `Bearer ${spec.endpoint.token}`, ...more } };
}

function urlOf({ endpoint }: SeatSpec, path: string): string {
  return `http://127.0.0.1:${endpoint.port}${path}`;
}
