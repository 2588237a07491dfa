import type { z } from 'zod';
import type { JsonObject } from '../json.ts';

/** The provider-independent metadata of a capability, which is enough to list, grant and call it. */
export interface CapabilityInfo {
  readonly id: string;
  /** A short verb phrase for the principal: "Send email". */
  readonly label: string;
  /** For the agent: what it does, what it pins and what comes back. */
  readonly description: string;
  /** A failed `read` is `failed`. A `local` change happens inside the workspace. A `write` may end unknown. */
  readonly effect: 'read' | 'local' | 'write';
  /** `always_ask` needs a click even under a mission. `allow` runs by policy. */
  readonly approval: 'always_ask' | 'ask' | 'allow';
  /** Copied into the capability policy. */
  readonly risk_class: string;
  readonly external_side_effects: string;
}

export interface Capability<Input = unknown> extends CapabilityInfo {
  readonly input: z.ZodType<Input>;
  /** Identical proposals are expected, as for a test command, so a repeat is flagged without a warning. */
  readonly routine?: true;
  /** Only a sandboxed run is offered it, and its unexecuted actions end with that run. */
  readonly requiresRun?: true;
  /** The JSON Schema shown to agents, where it is not the one that `input` gives. */
  readonly input_schema?: JsonObject;
  /** The JSON Schema of `structuredContent` in its output. */
  readonly output_schema?: JsonObject;
}

export function toCapabilityInfo(capability: CapabilityInfo): CapabilityInfo {
  const { id, label, description, effect, approval, risk_class, external_side_effects } = capability;
  return { id, label, description, effect, approval, risk_class, external_side_effects };
}
