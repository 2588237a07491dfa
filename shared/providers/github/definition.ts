import type { ProviderDefinition, ToolGroup } from '../definition.ts';
import {
  branchCreate,
  contentRead,
  contentWrite,
  pullRequestCreate,
  pullRequestMerge,
  pullRequestRead,
} from './capabilities.ts';
import { githubChannels } from './channels.ts';
import { githubDescriptor } from './descriptor.ts';
import { issueClose, issueComment, issueCreate, issueList, issueRead } from './issue-capabilities.ts';
import {
  pullRequestComment,
  pullRequestList,
  pullRequestMarkReady,
  pullRequestReadLogs,
  pullRequestReview,
  pullRequestUpdate,
} from './pull-capabilities.ts';

const toolGroups: readonly ToolGroup[] = [
  {
    name: 'github_query',
    title: 'Read issues, lists and check logs',
    prefix: 'github.',
    capabilities: [issueList, issueRead, pullRequestList, pullRequestReadLogs],
  },
  {
    name: 'github_issue_write',
    title: 'Write to issues',
    prefix: 'github.issue.',
    capabilities: [issueCreate, issueComment, issueClose],
  },
  {
    name: 'github_pull_request_write',
    title: 'Write to a pull request',
    prefix: 'github.pull_request.',
    capabilities: [pullRequestComment, pullRequestReview, pullRequestUpdate, pullRequestMarkReady],
  },
];

const githubCapabilities = [
  contentRead,
  contentWrite,
  branchCreate,
  pullRequestRead,
  pullRequestCreate,
  pullRequestMerge,
  ...toolGroups.flatMap(({ capabilities }) => capabilities),
];

export const githubDefinition = {
  order: 10,
  descriptor: githubDescriptor,
  channels: githubChannels,
  defaultTools: githubCapabilities,
  toolGroups,
  inputCharacterLimits: Object.fromEntries(githubCapabilities.map(({ id }) => [id, null])),
} satisfies ProviderDefinition;
