import type { Channels, Handlers, Reply } from '../../shared/ipc-channel.ts';
import { Refusal } from '../../shared/refusal.ts';
import { getErrorLogFields, type Log } from '../log.ts';
import { toInternalErrorRefusal } from '../store/internal-errors.ts';
import { parseWindowParams } from './input-errors.ts';

/** A system call's message, such as "permission denied" and a path, is passed on. Other messages may quote a secret. */
function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return error instanceof Error && 'syscall' in error
    ? new Refusal('system_error', error.message)
    : toInternalErrorRefusal(error, 'Settings shows the log file, which says where.');
}

/** Answers the window's calls: the channel must exist and its parameters parse. It never rejects. */
export function createDispatch<C extends Channels>(
  channels: C,
  handlers: Handlers<C>,
  log: Log,
): (name: unknown, params: unknown, signal?: AbortSignal) => Promise<Reply<unknown>> {
  const channelsByName = new Map(Object.entries(channels));
  return async (name, params, signal = new AbortController().signal) => {
    try {
      const channel = typeof name === 'string' && channelsByName.get(name);
      if (!channel)
        throw new Refusal('unknown_channel', 'The window made a request that the app does not have.');
      const handler = handlers[name] as (params: unknown, signal: AbortSignal) => unknown;
      return { ok: true, value: await handler(parseWindowParams(channel.params, params), signal) };
    } catch (error) {
      // Each library reports an abort with an error of its own.
      if (signal.aborted) return { ok: false, code: 'cancelled', message: 'Cancelled.' };
      if (!(error instanceof Refusal))
        log('ipc.fault', { channel: String(name), ...getErrorLogFields(error) });
      const { code, message } = toRefusal(error);
      return { ok: false, code, message };
    }
  };
}
