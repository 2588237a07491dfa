import { useEffect, useId, useState } from 'react';
import { callChannel, useEvent } from '../bridge.ts';

export interface Job {
  /** To pass to the channel that does the work. */
  readonly id: string;
  /** Null until the main process has reported. */
  readonly progress: { readonly done: number; readonly total: number } | null;
  readonly reset: () => void;
  readonly cancel: () => void;
}

function cancelJob(job: string): void {
  void callChannel('evidence.cancel', { job });
}

/** A long-running job in the main process, which is cancelled on unmount. */
export function useJob(): Job {
  const id = useId();
  const [progress, setProgress] = useState<Job['progress']>(null);
  useEvent('progress', (event) => event.job === id && setProgress(event));
  useEffect(() => () => cancelJob(id), [id]);
  return { id, progress, reset: () => setProgress(null), cancel: () => cancelJob(id) };
}
