import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge } from '../shared/ipc/contract.ts';
import { CALL_CHANNEL, CANCEL_CHANNEL, EVENT_CHANNEL } from './desktop/ipc-channels.ts';

type Listener = (event: never) => void;

const listeners = new Map<string, Set<Listener>>();
/** A notification may open the window before the page listens, so the last such event waits for it. */
const undelivered = new Map<string, unknown>();

ipcRenderer.on(EVENT_CHANNEL, (_source, name: string, event: unknown) => {
  const eventListeners = listeners.get(name);
  if (!eventListeners && (name === 'navigate' || name === 'command')) undelivered.set(name, event);
  for (const listener of eventListeners ?? []) listener(event as never);
});

const bridge: Bridge = {
  call: (name, params, callId) => ipcRenderer.invoke(CALL_CHANNEL, name, params, callId),
  cancel: (callId) => ipcRenderer.send(CANCEL_CHANNEL, callId),
  on(name, listener) {
    const eventListeners = listeners.get(name) ?? new Set();
    listeners.set(name, eventListeners.add(listener));
    const bufferedEvent = undelivered.get(name);
    if (undelivered.delete(name)) listener(bufferedEvent as never);
    return () => void eventListeners.delete(listener);
  },
  getFilePath: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('countersign', bridge);
