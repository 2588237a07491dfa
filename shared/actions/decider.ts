/** Who or what decided an action, in more detail than `decided_by`, whose `policy` covers rules and the sandbox. */
import type { Json, JsonObject } from '../json.ts';
import type { DecidedBy } from './action.ts';

export type Decider = DecidedBy | 'rule' | 'sandbox' | 'rule_in_sandbox';

/** The sandbox allows only these. Any other action of a run needs a policy or a rule. */
const SANDBOX_CAPABILITIES = new Set(['host.command.run', 'host.file.edit', 'host.tool.call']);

interface DeciderInput {
  readonly capability: string;
  readonly decided_by: DecidedBy | null;
  readonly rules: readonly unknown[] | undefined;
  readonly isSandboxed: boolean;
}

export function findDecider({ capability, decided_by, rules, isSandboxed }: DeciderInput): Decider | null {
  if (decided_by !== 'policy') return decided_by;
  // In one command, a rule may allow one part and the sandbox another.
  if (isSandboxed && SANDBOX_CAPABILITIES.has(capability))
    return rules?.length ? 'rule_in_sandbox' : 'sandbox';
  return rules?.length ? 'rule' : 'policy';
}

/** A call whose end was not reported has no receipt, and an erased one has no payload. */
export function hasSandboxedMark(result: JsonObject | undefined, payload: Json | undefined): boolean {
  const { analysis } = (payload ?? {}) as { analysis?: { sandboxed?: unknown } | null };
  return result?.['sandboxed'] === true || analysis?.sandboxed === true;
}

export const DECIDER_PHRASES: Readonly<Record<Decider, string>> = {
  click: 'a click',
  rule: 'a rule',
  rule_in_sandbox: 'a rule in the sandbox',
  sandbox: 'the sandbox',
  policy: 'a standing policy',
  mission: 'a mission',
};
