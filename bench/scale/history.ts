/** Generates years of history through the real gate and mail provider. Only `execute` is stubbed. */
import type { Proposal } from '../../shared/actions/proposal.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import { DAY_MS } from '../../shared/time.ts';
import type { Vault } from '../../electron/custody/vault.ts';
import type { Provider } from '../../electron/providers/provider.ts';
import { openWorkspace, type Workspace } from '../../electron/workspace/workspace.ts';

const ACTIONS_PER_DAY = 120;
const FILL_CACHE_KIB = 512 * 1024;
const AGENTS = ['Support', 'Sales', 'Coding', 'Research'];
const WORDS =
  'the renewal quote invoice figure meeting schedule contract terms attached please confirm thanks regards update delivery order account review proposal next week'.split(
    ' ',
  );
/** Constant for any history size, so that a search by recipient has the same number of results. */
const EMAILS_PER_CUSTOMER = 20;

export function getCustomerAddress(action: number): string {
  const number = Math.floor(action / EMAILS_PER_CUSTOMER);
  return `buyer${number.toString(36)}x@company${number % 50}.example`;
}

export function getSubject(action: number): string {
  return `Quote Q${action}Z`;
}

/** When action number `action` was proposed, in a history of `count` that ends now. */
export function getActionTime(action: number, count: number): number {
  return Date.now() - ((count - action) / ACTIONS_PER_DAY) * DAY_MS;
}

export function createEmailProposal(n: number): Proposal {
  const body = Array.from({ length: 140 }, (_, word) => WORDS[(n * 7 + word * word) % WORDS.length]).join(
    ' ',
  );
  return {
    capability: 'email.send.external',
    input: { to: [getCustomerAddress(n)], subject: getSubject(n), body },
  };
}

/**
 * Makes the first `gatedCount` actions of a history of `count`. `clock.now` is the vault's clock, which advances from
 * the first action's time. The caller closes the workspace.
 */
export async function fillHistory(
  vault: Vault,
  clock: { now: number },
  gatedCount: number,
  count: number,
): Promise<Workspace> {
  const stubProviders: Provider[] = [];
  const workspace = openWorkspace(vault, {
    log: console.error,
    extensions: { listProviders: () => stubProviders },
    timers: false,
  });
  stubProviders.push({
    ...workspace.registry.requireProvider('email.send.external'),
    execute: () => ({ kind: 'confirmed', signal: 'email_sent', result: { summary: 'Accepted for 1 of 1.' } }),
    observe: undefined,
  });
  const grants = { capabilities: ['*'], repositories: [], audit: false };
  const callers = AGENTS.map((name) =>
    workspace.authenticateToken(workspace.agents.createAgent(name, grants).token),
  );
  // Nothing is timed here, and these settings change no stored row. The app opens the file with its own.
  vault.db.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA secure_delete = OFF; PRAGMA cache_size = -${FILL_CACHE_KIB}`);

  const { gate, history } = workspace;
  for (let n = 0; n < gatedCount; n += 1) {
    clock.now = getActionTime(n, count);
    const caller = callers[n % callers.length] as Caller;
    const task = {
      capability: 'mission.task.update.local',
      input: { task_id: `task-${n % 500}`, status: 'done' },
    };
    const action = await gate.proposeAction(caller, n % 5 === 4 ? task : createEmailProposal(n));
    if (action.status === 'awaiting_approval' && n % 11 === 0) gate.rejectActions([action.id], 'Not now');
    else if (action.status === 'awaiting_approval') gate.approveActions([action]);
    await gate.waitUntilIdle();
    if (n % 1000 === 999) await history.updateIndex();
  }
  await history.updateIndex();
  return workspace;
}
