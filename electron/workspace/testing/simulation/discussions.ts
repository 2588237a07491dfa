/** Writes to issues and pull requests, with their production schemas and descriptors. */
import {
  issueClose,
  issueComment,
  issueCreate,
} from '../../../../shared/providers/github/issue-capabilities.ts';
import {
  pullRequestComment,
  pullRequestMarkReady,
  pullRequestReview,
  pullRequestUpdate,
} from '../../../../shared/providers/github/pull-capabilities.ts';

/** By pull request number, from 1. Missions cover only `work/*`. */
const HEADS = ['work/a', 'work/b', 'other/c'];

const WRITES = [
  [issueCreate, { title: 'Issue', number: undefined }],
  [issueComment, { body: 'Text' }],
  [issueClose, {}],
  [pullRequestComment, { body: 'Text' }],
  [pullRequestReview, { event: 'comment', body: 'Text' }],
  [pullRequestReview, { event: 'approve' }],
  [pullRequestUpdate, { title: 'Title' }],
  [pullRequestMarkReady, {}],
] as const;

const CAPABILITIES = [...new Set(WRITES.map(([capability]) => capability))];
export const DISCUSSION_WRITES = CAPABILITIES.map(({ id }) => id);

/** `write` is the fake provider of a content write, whose service and credential these share. */
export function createDiscussionProviders(write) {
  return CAPABILITIES.map((capability) => ({
    ...write,
    capability,
    prepare({ repository, number, event, title }, context) {
      const { payload } = write.prepare({ repository, branch: 'discussion', files: [] }, context);
      const isPull = capability.id.startsWith('github.pull_request.');
      const pull = isPull && { head: HEADS[number - 1], base: 'main', head_sha: 'a'.repeat(40) };
      const needs_click = event === 'approve';
      return { payload: { ...payload, ...pull, number, event, after: { title }, needs_click } };
    },
    describe: (payload) => ({
      ...write.describe(payload),
      effect: [payload.number ?? null, payload.event ?? null],
    }),
  }));
}

export function generateDiscussionProposal(world, repository) {
  const [{ id }, fields] = world.pickRandom(WRITES);
  const input = { repository, number: 1 + world.randomInt(HEADS.length), ...fields };
  return { capability: id, input: JSON.parse(JSON.stringify(input)) };
}
