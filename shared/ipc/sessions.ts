import { z } from 'zod';
import { historyFilterSchema, type HistoryTotals } from '../actions/history.ts';
import { SESSION_STATUSES, type ActionLocation, type SessionSummary } from '../sessions/session.ts';
import { defineChannel } from '../ipc-channel.ts';

const byKey = z.strictObject({ key: z.string().max(1000) });

export const sessionChannels = {
  /** The latest sessions, and every one that is paused. The most recently active is first. */
  'sessions.list': defineChannel(z.void()).withResult<SessionSummary[]>(),
  'sessions.detail': defineChannel(byKey).withResult<SessionSummary>(),
  /** Pausing or ending a session ends its unexecuted actions. `ended` is final. */
  'sessions.set-status': defineChannel(byKey.extend({ status: z.enum(SESSION_STATUSES) })).withResult(),
  /** A null `mission_id` removes the binding. */
  'sessions.bind': defineChannel(byKey.extend({ mission_id: z.string().nullable() })).withResult(),

  'history.location': defineChannel(z.strictObject({ id: z.string() })).withResult<ActionLocation | null>(),
  /** The roots of the projects that History has actions in. */
  'history.projects': defineChannel(z.void()).withResult<string[]>(),
  'history.totals': defineChannel(
    historyFilterSchema.pick({ from: true, to: true }),
  ).withResult<HistoryTotals>(),
};
