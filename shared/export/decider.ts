import { findDecider, hasSandboxedMark, type Decider } from '../actions/decider.ts';
import type { ExportedAction } from './format.ts';

export function findExportedDecider({
  capability,
  decided_by,
  chain,
}: Pick<ExportedAction, 'capability' | 'decided_by' | 'chain'>): Decider | null {
  const isSandboxed = hasSandboxedMark(chain?.receipt?.result, chain?.payload);
  return findDecider({ capability, decided_by, rules: chain?.rules, isSandboxed });
}
