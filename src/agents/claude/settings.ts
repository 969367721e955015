import type { SeatSpec } from '../agent';
import { LAUNCH_HEADER } from '../markers';
import { confinementSettings } from './confinement';
import type { HookAction } from './hook-program';
import { EDIT_TOOLS, OUR_TOOLS } from './tool-calls';

const WEEK_SECONDS = 7 * 24 * 3600;

/**
 * What `--settings` adds to the user's own. `guardEdits`: their settings approve edits anywhere, so that only our hook
 * keeps the file tools in the worktree, and it must not fail open.
 */
export function seatSettings(spec: SeatSpec, guardEdits: boolean): object {
  return {
    ...confinementSettings(spec),
    env: spec.commandEnv,
    // A project's `true` would silence our hooks.
    disableAllHooks: false,
    crossSessionInbound: 'accept',
    enabledPlugins: { 'pair-watch@pair-watch': false },
    hooks: hooks(spec, guardEdits && spec.confinement.mode !== 'off'),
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
  const program = (action: HookAction, options?: object): object => ({
    type: 'command',
    command: spec.hookProgram,
    args: [action, spec.privateDir],
    ...options,
  });
  const revive = program('revive', { async: true });
  const edits = EDIT_TOOLS.join('|');
  return {
    SessionStart: [{ hooks: [program('start')] }],
    FileChanged: [{ hooks: [program('fetch', { asyncRewake: true })] }],
    UserPromptSubmit: [{ hooks: [http, revive] }],
    PreToolUse: [
      { matcher: `^(?!(${edits})$)`, hooks: [http] },
      { matcher: edits, hooks: guardEdits ? [{ ...http, onFailure: 'block' }, revive] : [http] },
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

function httpTarget({ endpoint }: SeatSpec, path: string, more?: object): object {
  const headers = { Authorization: `Bearer ${endpoint.token}`, ...more };
  return { type: 'http', url: `http://127.0.0.1:${endpoint.port}${path}`, headers };
}
