/** Proposes calls to the real gate, and answers each prompt with its default offer. No command is run. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ActionRecord } from '../../../../../shared/actions/action.ts';
import type { Caller } from '../../../../../shared/agents/agent.ts';
import { hostCommand, hostFileEdit } from '../../../../../shared/providers/host/capabilities.ts';
import { readReferenceText } from '../../../../../shared/testing/reference.ts';
import { approveAndAllow, getActionRules } from '../../../../rules/action-rules.ts';
import type { Workspace } from '../../../../workspace/workspace.ts';

export type Call = { readonly cwd: string; readonly session?: string } & (
  { readonly command: string } | { readonly path: string }
);

/** `index` makes the content of each edit different. */
export function proposeCall(
  { gate }: Workspace,
  caller: Caller,
  call: Call,
  index: number,
): Promise<ActionRecord> {
  const { cwd } = call;
  return gate.proposeAction(
    caller,
    'command' in call
      ? { capability: hostCommand.id, input: { command: call.command, cwd } }
      : {
          capability: hostFileEdit.id,
          input: { path: call.path, cwd, before: 'old\n', after: `${index}\n` },
        },
  );
}

/** Approves the action with its default offer, or alone if it has none. */
export function approveWithOffer({ gate, rules }: Workspace, id: string): void {
  const { input_hash } = gate.getDetail(id);
  const { offer } = getActionRules(rules, id);
  const choice = offer?.choices.find((candidate) => candidate.id === offer.default_choice);
  if (choice) approveAndAllow(rules, { id, input_hash, choice_digest: choice.digest });
  else gate.approveActions([{ id, input_hash }]);
}

/** Returns the calls that asked. */
export async function replayCalls(
  workspace: Workspace,
  token: string,
  calls: readonly Call[],
): Promise<Call[]> {
  const caller = workspace.authenticateToken(token);
  const prompts: Call[] = [];
  for (const [index, call] of calls.entries()) {
    const { id, status } = await proposeCall(workspace, caller, call, index);
    if (status === 'awaiting_approval') {
      prompts.push(call);
      approveWithOffer(workspace, id);
    }
    workspace.gate.claimAction(id);
    workspace.gate.reportResult(id, { status: 'completed' });
  }
  return prompts;
}

/** The reference transcripts, moved under `directory`, with an empty repository at each outermost working directory. */
export function createTranscriptCalls(directory: string): Call[] {
  const calls = readReferenceText('coding-transcripts/calls.jsonl')
    .replace(/(?<=["\s])\/(?:home\/user|src\/experiments|workspace)\//g, (prefix) => directory + prefix)
    .trim()
    .split('\n')
    .map((line): Call => {
      const {
        cwd,
        run: session,
        command,
        file_path = '',
      } = JSON.parse(line) as { cwd: string; run: string; command?: string; file_path?: string };
      return command === undefined ? { cwd, session, path: file_path } : { cwd, session, command };
    });
  const directories = [...new Set(calls.map((call) => call.cwd))];
  for (const cwd of directories) {
    mkdirSync(cwd, { recursive: true });
    if (directories.some((other) => cwd.startsWith(`${other}/`))) continue;
    mkdirSync(join(cwd, '.git'));
    writeFileSync(join(cwd, '.git/HEAD'), 'ref: refs/heads/main\n');
  }
  return calls;
}
