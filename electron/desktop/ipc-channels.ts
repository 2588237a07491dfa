/** The Electron channels that carry the whole IPC contract. */
export const CALL_CHANNEL = 'countersign:call';
export const CANCEL_CHANNEL = 'countersign:cancel';
export const EVENT_CHANNEL = 'countersign:event';
