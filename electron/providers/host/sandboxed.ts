/** What differs for the commands and edits of a sandboxed run. */
import { isAbsolute } from 'node:path';
import type { Flag } from '../../../shared/actions/action.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Rule } from '../../../shared/policy/rule.ts';
import type { PathAccess } from '../../../shared/providers/host/analysis.ts';
import { getCommandAnalysis } from '../../../shared/providers/host/bounds.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { SandboxView } from '../../../shared/runs/run.ts';
import { isHiddenPath, isWritablePath } from '../../../shared/runs/view.ts';
import { formatPath } from './shell/scope.ts';

/** Allows what a sandboxed run proposes. The descriptor still makes a part with a risk ask. */
export function listSandboxRules(capability: string, payload: JsonObject): Rule[] {
  if (!getCommandAnalysis(payload)?.sandboxed) return [];
  const reason = 'it runs in the sandbox';
  return [{ id: 'sandboxed_run', source: 'provider', effect: 'allow', capability, bounds: {}, reason }];
}

function findOutsidePath(
  paths: readonly PathAccess[],
  matches: (path: string, access: PathAccess['access']) => boolean,
): string | undefined {
  return paths.find(
    ({ access, outside, path }) => outside !== undefined && isAbsolute(path) && matches(path, access),
  )?.path;
}

function describeNextStep(listName: string): string {
  return `If you need it, ask the user to add it to the project's ${listName} paths in Countersign, under Agents, and to start the run again.`;
}

function describeDeniedWrite(view: SandboxView, paths: readonly PathAccess[]): string | undefined {
  const denied = findOutsidePath(paths, (path, access) => access === 'write' && !isWritablePath(view, path));
  return denied && `The sandbox denies writes to ${formatPath(denied)}. ${describeNextStep('writable')}`;
}

/** A hidden file looks missing inside the sandbox, which would mislead the agent. */
export function checkVisible(view: SandboxView, paths: readonly PathAccess[]): void {
  const hidden = findOutsidePath(
    paths,
    (path, access) => access === 'read' && isHiddenPath(view, path) && !isWritablePath(view, path),
  );
  if (hidden)
    throw new Refusal(
      'sandbox_denied',
      `The sandbox hides ${formatPath(hidden)}, so nothing was run. ${describeNextStep('readable')}`,
    );
}

/** A command may have other parts that work, so it runs and the sandbox denies the write. */
export function createDeniedWriteFlags(view: SandboxView, paths: readonly PathAccess[]): Flag[] {
  const message = describeDeniedWrite(view, paths);
  return message ? [{ code: 'sandbox_denied', level: 'info', message }] : [];
}

/** No approval could make such an edit succeed. */
export function checkWritable(view: SandboxView, target: PathAccess): void {
  const message = describeDeniedWrite(view, [target]);
  if (message) throw new Refusal('sandbox_denied', message);
}
