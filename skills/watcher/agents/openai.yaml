interface:
  display_name: Drift Check
  short_description: Check once that this chat is on its goal
  default_prompt: Use $watcher to check for drift.
policy:
  allow_implicit_invocation: false
