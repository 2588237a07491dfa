import { createStore, useStore } from '../store.ts';

/** The open modal dialogs, topmost last. */
const dialogs = createStore<readonly HTMLDialogElement[]>([]);

/** Returns the function that unregisters `dialog`. */
export function registerDialog(dialog: HTMLDialogElement): () => void {
  dialogs.set([...dialogs.get(), dialog]);
  return () => dialogs.set(dialogs.get().filter((other) => other !== dialog));
}

export function getTopDialog(): HTMLDialogElement | undefined {
  return dialogs.get().at(-1);
}

export function useTopDialog(): HTMLDialogElement | undefined {
  return useStore(dialogs).at(-1);
}
