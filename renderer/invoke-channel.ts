import type { Bridge, ChannelName, Params, Result } from '../shared/ipc/contract.ts';
import { UncheckedRefusal } from '../shared/refusal.ts';

declare global {
  interface Window {
    readonly countersign: Bridge;
  }
}

/** For `bridge.ts`, and for `ui/`, which `bridge.ts` imports. */
export async function invokeChannel<Name extends ChannelName>(
  name: Name,
  params: Params<Name> | undefined,
  callId?: string,
): Promise<Result<Name>> {
  const reply = await window.countersign.call(name, params as Params<Name>, callId);
  if (!reply.ok) throw new UncheckedRefusal(reply.code, reply.message);
  return reply.value;
}
