interface:
  display_name: Pair loop, Codex first
  short_description: Claude Code and Codex take turns on one goal
  default_prompt: Use $codex-first-pair-loop to work on this goal.
policy:
  allow_implicit_invocation: false
