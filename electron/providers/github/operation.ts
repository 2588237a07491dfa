/** What all operations have in common. */
import type { AccountInfo } from '../../../shared/accounts/account.ts';
import type { Pinned } from '../../../shared/providers/github/payloads.ts';
import type { Json, JsonObject } from '../../../shared/json.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import type { Confirmed, Description, Effect, ExecuteContext, Provider, Unconfirmed } from '../provider.ts';
import type { Account } from './account.ts';
import { TokenError } from './authentication.ts';
import { GitHubError } from './errors.ts';
import type { Remote } from './remote.ts';

export function createCommonMethods(account: Account): {
  getRepository(input: { repository: string }): string;
  listCandidateAccounts(): AccountInfo[];
} {
  return {
    getRepository: (input) => input.repository,
    listCandidateAccounts: () => account.listAccounts(),
  };
}

export function createDescription(payload: Pinned, title: string, effect: Json): Description {
  const repository = `${payload.server} ${payload.repository_id}`;
  return { title, target: payload.repository, effect: [repository, effect], lane: repository };
}

export function buildWebUrl({ server, repository }: Pinned, path: string): string {
  return `${server}/${repository}/${path.split('/').map(encodeURIComponent).join('/')}`;
}

export function buildHttpsLink(payload: Pinned, path: string): string | null {
  return payload.server.startsWith('https:') ? buildWebUrl(payload, path) : null;
}

function toUnconfirmed(kind: Unconfirmed['kind'], error: unknown): Unconfirmed {
  return {
    kind,
    code: error instanceof Refusal ? error.code : 'provider_fault',
    message: getErrorMessage(error),
  };
}

export function createNoEvidenceEffect(message: string): Unconfirmed {
  return {
    kind: 'unknown',
    code: 'no_evidence',
    message: `${message} That does not prove that nothing happened.`,
  };
}

/** The single request that has the effect, and the `progress` that reconciliation needs if its response is lost. */
export interface StagedWrite {
  readonly progress?: JsonObject;
  readonly sendWrite: () => Promise<Confirmed>;
}

export interface WriteOperation<Payload> {
  /** Checks that the reviewed state still holds. It updates no ref. */
  stageWrite(remote: Remote, payload: Payload, context: ExecuteContext): Promise<StagedWrite>;
  findEvidence(remote: Remote, payload: Payload, progress: JsonObject): Promise<Effect>;
}

/** A write has had no effect if it failed before its one call, or if GitHub declined that call. */
export function createWriteMethods<Payload extends Pinned>(
  account: Account,
  write: WriteOperation<Payload>,
): Required<Pick<Provider<unknown, Payload>, 'execute' | 'reconcile'>> {
  return {
    async execute(payload: Payload, context: ExecuteContext) {
      let wasSent = false;
      try {
        const remote = await account.reopenRepository(payload);
        await remote.api.waitForWriteSlot();
        const { progress = {}, sendWrite } = await write.stageWrite(remote, payload, context);
        context.saveProgress(progress);
        wasSent = true;
        return await sendWrite();
      } catch (error) {
        const wasDeclined =
          error instanceof TokenError || (error instanceof GitHubError && error.declinedStatus !== null);
        return toUnconfirmed(wasSent && !wasDeclined ? 'unknown' : 'no_effect', error);
      }
    },
    async reconcile(payload, { progress }) {
      if (progress) return write.findEvidence(await account.reopenRepository(payload), payload, progress);
      return {
        kind: 'no_effect',
        code: 'never_sent',
        message: 'Countersign stopped before it sent this to GitHub.',
      };
    },
  };
}

export function createConfirmedEffect<Result extends Pick<Pinned, 'account' | 'repository'>>(
  { account, repository }: Pinned,
  signal: string,
  result: Omit<Result, 'account' | 'repository'> & JsonObject,
): Confirmed {
  return { kind: 'confirmed', signal, result: { account, repository, ...result } };
}
