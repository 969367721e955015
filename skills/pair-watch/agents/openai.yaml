interface:
  display_name: Pair Watch
  short_description: Lead supervised seats from this chat
  default_prompt: Use $pair-watch to lead this task.
policy:
  allow_implicit_invocation: false
