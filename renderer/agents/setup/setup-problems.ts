import type { ProgramState, SetupProblem } from '../../../shared/setup/setup.ts';

const DESCRIPTIONS: Record<SetupProblem, string> = {
  revoked: 'Its agent is revoked, but its configuration still starts Countersign.',
  token_missing: 'Its token file is missing or altered. A repair pairs it again, with the same grants.',
  command_missing: 'Its configuration starts a copy of Node or Countersign that no longer exists.',
  outdated: 'Its configuration differs from what this version of Countersign writes.',
  entry_missing: 'Its configuration has lost an entry that Countersign wrote, or cannot be read.',
};
const HOOK_BLOCKING_PROBLEMS = new Set<SetupProblem>(['revoked', 'token_missing', 'command_missing']);

export function describeProblem({ problem, hook }: ProgramState): string {
  if (!problem) return '';
  const isBlocking = hook && HOOK_BLOCKING_PROBLEMS.has(problem);
  return `${DESCRIPTIONS[problem]}${isBlocking ? ' Until this is resolved, its hook denies every command and file edit.' : ''}`;
}
