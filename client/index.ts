export type { ActionSummary } from '../shared/actions/action.ts';
export type { ActionAnswer, Proposal, Report } from '../shared/actions/proposal.ts';
export type { Mission, MissionAnswer, SpendAnswer } from '../shared/missions/mission.ts';
export type { MissionRequest } from '../shared/missions/request.ts';
export { UncheckedRefusal as Refusal } from '../shared/refusal.ts';
export {
  connect,
  type Client,
  type OfferedCapability,
  type ProposeOptions,
  type WaitOptions,
} from './client.ts';
export { guard, NoEffect, NotRun, type GuardOptions } from './guard.ts';
export { pair, type Paired, type PairOptions } from './pair.ts';
export type { ConnectOptions } from './transport.ts';
