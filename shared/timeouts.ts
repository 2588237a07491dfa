/** Most MCP clients give up on a call after 60 seconds. */
export const MCP_WAIT_SECONDS = 45;

/** The timeout for a server to start. With a longer one, the caller could time out on a call that then runs. */
export const SERVER_START_SECONDS = 30;

/** Claude Code carries on without a hook that passes its timeout, so the hook denies before then. */
export const HOOK_TIMEOUT_SECONDS = 600;
export const HOOK_WAIT_SECONDS = 570;
export const MAX_HOOK_WAIT_SECONDS = 7 * 24 * 60 * 60;
