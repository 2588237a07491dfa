import type { PullFields, PullUpdatePayload } from '../../../shared/providers/github/discussion-payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { normaliseBranch } from '../../../shared/providers/github/names.ts';
import {
  pullRequestUpdate,
  type PullUpdateInput,
} from '../../../shared/providers/github/pull-capabilities.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { formatList } from '../../../shared/text/format.ts';
import type { Confirmed, Prepared, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { confirmDiscussion, getResultLink, pinPull, rereadPull } from './discussion.ts';
import { createFlagIf, getHiddenCharacterFlags } from './flags.ts';
import { createDescription, createNoEvidenceEffect, createWriteMethods } from './operation.ts';
import { getPublishedTextFlags } from './published-text.ts';
import * as replies from './replies.ts';

const FIELD_NAMES = ['title', 'body', 'base', 'state'] as const;
type FieldName = (typeof FIELD_NAMES)[number];

function readFields({ title, body, base, state }: replies.Pull): PullFields {
  return { title, body: body ?? '', base: base.ref, state };
}

/** The fields that `expected` sets and that `pull` has another value for. */
function listDifferingFields(pull: replies.Pull, expected: PullFields): FieldName[] {
  const actual = readFields(pull);
  return FIELD_NAMES.filter((name) => expected[name] !== undefined && expected[name] !== actual[name]);
}

function pickFields(fields: PullFields, names: readonly FieldName[]): PullFields {
  return Object.fromEntries(names.map((name) => [name, fields[name]]));
}

async function previewUpdate(account: Account, input: PullUpdateInput): Promise<Prepared<PullUpdatePayload>> {
  const requested = { ...input, base: input.base && normaliseBranch(input.base) };
  const { remote, pull, pinned } = await pinPull(account, input);
  const names = listDifferingFields(pull, requested);
  const after = pickFields(requested, names);
  if (names.length === 0)
    throw new GitHubRefusal('no_changes', `Pull request #${pull.number} already has these values.`);
  if (pull.merged && (after.base ?? after.state))
    throw new GitHubRefusal('pull_request_closed', `Pull request #${pull.number} is merged.`);
  if (after.base && (await remote.getHead(after.base)) === null)
    throw new GitHubRefusal('branch_not_found', `${pinned.repository} has no branch ${after.base}.`);
  return {
    payload: { ...pinned, before: pickFields(readFields(pull), names), after },
    flags: [
      ...createFlagIf(
        after.base !== undefined,
        'retargeted',
        'warning',
        `It would merge into ${after.base} instead of ${pinned.base}, which changes its diff.`,
      ),
      ...getHiddenCharacterFlags({ 'The name of the base': after.base ?? '' }),
      ...(await getPublishedTextFlags({
        'The title': after.title ?? '',
        'The description': after.body ?? '',
      })),
    ],
  };
}

function formatTitle({ number, title, after: { state, ...others } }: PullUpdatePayload): string {
  const verbs = [
    ...(Object.keys(others).length > 0 ? ['update'] : []),
    ...(state ? [state === 'open' ? 'reopen' : 'close'] : []),
  ].join(' and ');
  return `${verbs.charAt(0).toUpperCase()}${verbs.slice(1)} pull request #${number}: ${title}`;
}

function confirmUpdate(payload: PullUpdatePayload, evidence?: string): Confirmed {
  const names = FIELD_NAMES.filter((name) => payload.after[name] !== undefined);
  const summary = `Changed the ${formatList(names)} of pull request #${payload.number}.`;
  return confirmDiscussion(payload, 'pull_request_updated', 'pull', { summary, evidence });
}

export function createPullUpdateProvider(account: Account): Provider<PullUpdateInput, PullUpdatePayload> {
  return {
    capability: pullRequestUpdate,
    prepare: (input) => previewUpdate(account, input),
    describe: (payload) => createDescription(payload, formatTitle(payload), [payload.number, payload.after]),
    getSearchText: ({ after }) => Object.values(after).join('\n'),
    toEditableInput: ({ repository, number, after }) => ({ repository, number, ...after }),
    ...createWriteMethods<PullUpdatePayload>(account, {
      async stageWrite(remote, payload) {
        const { number: pull_number, before, after } = payload;
        const [changed] = listDifferingFields(await rereadPull(remote, payload), before);
        if (changed) {
          throw new Refusal(
            'stale',
            `The ${changed} of pull request #${pull_number} is not as it was in the preview. Read it again, and propose a new update.`,
          );
        }
        const { title, body, base } = after;
        const state = after.state as PullUpdateInput['state'];
        const request = { ...remote.address, pull_number, title, body, base, state };
        return {
          async sendWrite() {
            await remote.api.sendRequest(replies.pull, (rest) => rest.pulls.update(request));
            return confirmUpdate(payload);
          },
        };
      },
      async findEvidence(remote, payload) {
        const [differing] = listDifferingFields(await remote.getPull(payload.number), payload.after);
        if (differing)
          return createNoEvidenceEffect(`The pull request does not have the approved ${differing}.`);
        return confirmUpdate(
          payload,
          'The fields had their earlier values just before the call, and were then read back with the approved ones. That does not show who changed them.',
        );
      },
    }),
    getLink: getResultLink,
  };
}
