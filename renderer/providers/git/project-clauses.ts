import type { MissionRequest } from '../../../shared/missions/request.ts';
import { escapeGlob } from '../../../shared/policy/constraints/glob.ts';
import { gitPush } from '../../../shared/providers/git/capabilities.ts';
import type { ProjectContext } from '../views.ts';

/** A push to the default branch asks under any clause, so a standing one for it would only mislead. */
const USUAL_DEFAULT_BRANCHES = new Set(['main', 'master']);

/** Pushes to the session's branch need no click, and those to any other branch ask. */
export function listProjectClauses({ branch, remotes }: ProjectContext): MissionRequest['capabilities'] {
  const branches = branch === null || USUAL_DEFAULT_BRANCHES.has(branch) ? null : [escapeGlob(branch)];
  return remotes.flatMap(({ repository, account }) => {
    const clause = { capability: gitPush.id, bounds: { repository, account: account.name } };
    return [
      ...(branches
        ? [{ ...clause, approval: 'standing' as const, bounds: { ...clause.bounds, branches } }]
        : []),
      { ...clause, approval: 'each' as const },
    ];
  });
}
