import type { Json } from '../../shared/json.ts';
import { parseJsonBytes } from '../json-bytes.ts';
import type { HookEvent, HookProgram } from './event.ts';

/** Only a call that is to be approved must be strict JSON: a tool's output may be cut inside a character. */
export function readEvent(program: HookProgram, bytes: Uint8Array): HookEvent {
  let json: Json;
  try {
    json = parseJsonBytes(bytes);
  } catch (strictError) {
    try {
      json = JSON.parse(new TextDecoder().decode(bytes)) as Json;
    } catch {
      throw strictError;
    }
    const event = program.parseEvent(json);
    if (event.type === 'before') throw strictError;
    return event;
  }
  return program.parseEvent(json);
}
