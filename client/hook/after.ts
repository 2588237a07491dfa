import type { ActionSummary } from '../../shared/actions/action.ts';
import type { Report } from '../../shared/actions/proposal.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Client } from '../client.ts';
import { findClaimedAction } from './call-key.ts';
import type { AfterEvent, CallResult } from './event.ts';
import { isFileUnchanged } from './file-edit.ts';

/** Reports the result of a call. A call that was never claimed here has nothing to report. */
export async function reportCall(client: Client, event: AfterEvent): Promise<void> {
  for (const operation of event.operations) {
    const action = await findClaimedAction(client, event, operation);
    if (action) await client.report(action.id, await createReport(client, action, event.result));
  }
}

/** The tool's output is omitted, since it may hold secrets. */
async function createReport(client: Client, action: ActionSummary, result: CallResult): Promise<Report> {
  switch (result.type) {
    case 'succeeded':
      return { status: 'completed' };
    case 'backgrounded':
      return { status: 'completed', background: true };
    case 'exited':
      // A command with an exit code of its own did run, which is all that was approved.
      return { status: 'completed', output: { exit_code: result.exitCode } };
    case 'interrupted':
    case 'failed': {
      const hadNoEffect =
        action.capability === 'host.file.edit' &&
        isFileUnchanged((await client.action(action.id)).execution.input);
      const message = result.type === 'failed' ? result.message : 'The call was interrupted.';
      return {
        status: hadNoEffect ? 'failed_safe' : 'outcome_unknown',
        message: message.slice(0, LIMITS.noteCharacters).toWellFormed(),
      };
    }
  }
}
