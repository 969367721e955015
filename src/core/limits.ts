const MB = 1024 * 1024;

/** Past these, input is refused at once. docs/settings.md lists them. */
export const limits = {
  reportBytes: MB,
  /** Claude Code's inbox is known to take this much. */
  messageBytes: 200_000,
  contractBytes: 100_000,
  liveSeats: 64,
} as const;
