/** Handles commands from the menu, the tray and notifications. */
import type { Events } from '../shared/ipc/contract.ts';
import { navigateTo } from './navigation.ts';
import { createStore } from './store.ts';
import { isDialogOpen } from './ui/shortcut.tsx';
import { releaseKeys } from './ui/stray-keys.ts';

/** The dialog that a command has opened. */
export const commandDialog = createStore<'shortcuts' | 'export' | null>(null);

export function closeCommandDialog(): void {
  commandDialog.set(null);
}

export function runCommand(command: Events['command']): void {
  if (command === 'search') navigateTo('history', 'search');
  else commandDialog.set(command);
}

/**
 * Subscribes outside React, since a command may arrive just after the window is created. Commands are ignored while a
 * dialog is open, so that its input is not lost.
 */
export function subscribeToCommands(): void {
  function runUnlessDialogOpen(callback: () => void): void {
    if (commandDialog.get() === 'shortcuts') closeCommandDialog();
    else if (isDialogOpen()) return;
    releaseKeys();
    callback();
  }
  window.countersign.on('command', (command) => runUnlessDialogOpen(() => runCommand(command)));
  window.countersign.on('navigate', ({ screen, id }) => runUnlessDialogOpen(() => navigateTo(screen, id)));
}
