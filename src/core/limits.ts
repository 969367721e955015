const MB = 1024 * 1024;

/** Past these, input is refused at once. docs/settings.md lists them. */
export const limits = {
  reportBytes: MB,
  /** Claude Code's inbox is known to take this much. */
  messageBytes: 200_000,
  contractBytes: 100_000,
  /** Of an issue with its comments, or of a description of existing work. The rest is left out, and that is said. */
  materialCharacters: 40_000,
  attachments: 20,
  attachmentBytes: 20_000_000,
  liveSeats: 64,
} as const;
