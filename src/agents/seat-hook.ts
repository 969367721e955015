// Only Claude Code's seats run the hook program. Those of Codex send their hooks over MCP.
export { type HookAction, type HookOutcome, runHook } from './claude/hook-program';
