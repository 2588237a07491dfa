/** A command sets `process.exitCode`, and calls `command.error(message)` for a usage error. */
export const EXIT_CODES = { success: 0, failure: 1, usage: 2 } as const;
