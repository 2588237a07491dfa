/** The two things that a tool call can wait for: an action's end, and a mission's authorisation. */
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import type { MissionAnswer } from '../../shared/missions/mission.ts';
import { isWaiting, type Client, type WaitOptions } from '../client.ts';
import { createActionResult, createMissionResult } from './results.ts';

export type OperationAnswer = Pick<MinimalAnswer, 'message' | 'updates'>;

export interface Operation<Answer extends OperationAnswer> {
  readonly kind: 'action' | 'mission';
  getId(answer: Answer): string;
  getTimes(answer: Answer): { readonly created_at: string; readonly updated_at: string };
  isPending(answer: Answer): boolean;
  isCancelled(answer: Answer): boolean;
  fetchAnswer(client: Client<MinimalAnswer>, id: string, waitOptions: WaitOptions): Promise<Answer>;
  cancel(client: Client<MinimalAnswer>, id: string): Promise<Answer>;
  toResult(answer: Answer): CallToolResult;
}

export const ACTION: Operation<MinimalAnswer> = {
  kind: 'action',
  // The original id, so that each answer reports whether the action has been superseded.
  getId: ({ replaces, execution }) => replaces ?? execution.execution_id,
  getTimes: ({ execution }) => execution,
  isPending: isWaiting,
  isCancelled: ({ ending }) => ending?.code === 'withdrawn',
  fetchAnswer: (client, id, waitOptions) => client.action(id, waitOptions),
  cancel: (client, id) => client.withdraw(id),
  toResult: createActionResult,
};

export const MISSION: Operation<MissionAnswer> = {
  kind: 'mission',
  getId: ({ mission }) => mission.mission_id,
  getTimes: ({ mission: { created_at, authorised_at, ended_at } }) => ({
    created_at,
    updated_at: ended_at ?? authorised_at ?? created_at,
  }),
  isPending: ({ mission }) => mission.status === 'awaiting_authorisation',
  isCancelled: ({ mission }) => mission.status === 'cancelled',
  fetchAnswer: (client, id, waitOptions) => client.mission(id, waitOptions),
  cancel: (client, id) => client.cancelMission(id),
  toResult: createMissionResult,
};
