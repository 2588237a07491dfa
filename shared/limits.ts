const MIB = 1024 * 1024;

/** Limits that hold for every agent. Each provider states the limits of its own input. */
export const LIMITS = {
  /** 25 MB of attachments is 34 MB as base64. */
  requestBytes: 48 * MIB,
  /** Request bodies held in memory at once, for one agent and for all. */
  bufferedBytesPerAgent: 96 * MIB,
  bufferedBytes: 192 * MIB,
  jsonDepth: 64,
  jsonValues: 100_000,
  /** The text in one input: of a shell command, and of any other class that carries no files. */
  commandCharacters: 500_000,
  argumentCharacters: 8_000_000,
  /** The longest file that is shown as a diff. */
  fileEditCharacters: 4_000_000,
  openActionsPerAgent: 2000,
  openBytesPerAgent: 1024 * MIB,
  /** What an agent's requests, refused ones too, and their results may add to the workspace. */
  storedBytesPerAgentPerDay: 4096 * MIB,
  concurrentRequestsPerAgent: 2048,
  /** A token bucket for each agent. */
  requestBurst: 5000,
  requestsPerSecond: 500,
  waitSeconds: 300,
  /** Of an action's content, this much is searchable. */
  searchableCharacters: 200_000,
  noteCharacters: 4000,
} as const;
