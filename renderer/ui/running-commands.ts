/** The commands that the main process has not answered yet, and how the user cancels them. */
import type { ChannelName } from '../../shared/ipc/contract.ts';
import { Refusal } from '../../shared/refusal.ts';
import { getTopDialog } from './dialog-stack.ts';
import { showToast } from './toast.tsx';

/** Outside a dialog, a command that has run this long is offered for cancellation. */
const SLOW_COMMAND_MS = 2000;

/** These wait for a system dialog, or show progress of their own. Either has its own Cancel. */
const HAS_OWN_CANCEL = /^evidence\.|\.(choose|save|backUp)/;
/** These may wait for a migration, which shows its own progress and cannot be cancelled. */
const OPENS_WORKSPACE = /^workspace\.(unlock|retry)$/;

interface RunningCommand {
  /** The dialog that it was started from. */
  readonly dialog: HTMLDialogElement | undefined;
  readonly result: Promise<unknown>;
  readonly cancel: () => void;
}

/** By channel name and parameters. */
const commands = new Map<string, RunningCommand>();

function getCommandKey(name: ChannelName, params: unknown): string {
  return JSON.stringify([name, params]);
}

export function isCommandRunning(name: ChannelName, params: unknown): boolean {
  return commands.has(getCommandKey(name, params));
}

export function isCancellation(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'cancelled';
}

/**
 * Calls `send`, unless the same command is in progress. On cancellation the result rejects at once with the code
 * `cancelled`; if the command takes effect even so, a toast says that.
 */
export function startCommand<Result>(
  name: ChannelName,
  params: unknown,
  send: (callId: string) => Promise<Result>,
): Promise<Result> {
  const key = getCommandKey(name, params);
  const duplicate = commands.get(key);
  if (duplicate) return duplicate.result as Promise<Result>;

  const callId = crypto.randomUUID();
  const reply = send(callId);
  const cancellation = Promise.withResolvers<never>();
  function cancelCommand(): void {
    window.countersign.cancel(callId);
    cancellation.reject(new Refusal('cancelled', 'Cancelled.'));
    void reply.then(
      (value) => value === null || showToast('It finished before it could be cancelled', { tone: 'warning' }),
      () => {},
    );
  }

  const dialog = getTopDialog();
  let dismissToast: (() => void) | undefined;
  const timer = setTimeout(() => {
    if (dialog?.open || HAS_OWN_CANCEL.test(name) || OPENS_WORKSPACE.test(name)) return;
    const action = { label: 'Cancel', run: cancelCommand };
    dismissToast = showToast('Still working…', { tone: 'info', persistent: true, action });
  }, SLOW_COMMAND_MS);
  const result = Promise.race([reply, cancellation.promise]).finally(() => {
    clearTimeout(timer);
    dismissToast?.();
    commands.delete(key);
  });
  commands.set(key, { dialog, result, cancel: cancelCommand });
  return result;
}

/** Cancels the commands that were started from `dialog`. */
export function cancelCommands(dialog: HTMLDialogElement | null): void {
  for (const command of commands.values()) if (command.dialog === dialog) command.cancel();
}
