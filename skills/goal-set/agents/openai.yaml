interface:
  display_name: Set Goal
  short_description: Set the goal that this chat is held to
  default_prompt: Use $goal-set to record this goal.
policy:
  allow_implicit_invocation: false
