/** "Allow more like this…": the narrowest request that covers one action, for the principal to widen or authorise. */
import type { JsonObject } from '../json.ts';
import type { ActionAttributes, BoundDescriptor } from '../policy/bound.ts';
import { findContractCapability, type BoundsRequest } from '../providers/index.ts';
import { Refusal } from '../refusal.ts';
import { HOUR_MS, formatIsoTimestamp } from '../time.ts';
import type { MissionRequest } from './request.ts';

const DEFAULT_WRITE_LIMIT = 10;

export function createNarrowestRequest(capability: string, payload: JsonObject, now: number): MissionRequest {
  const descriptor = findContractCapability(capability);
  if (!descriptor || descriptor.clause.isOptIn) {
    throw new Refusal(
      'no_mission_adapter',
      `A mission cannot be drafted from an action of ${capability}. Write one under Missions.`,
    );
  }
  const { clause, bounds } = descriptor;
  const parts = descriptor.extractPayloadAttributes?.(payload) ?? [{}];
  const target = parts[0] && clause.describeTarget?.(parts[0]);
  return {
    title: target ? `${clause.verb} ${target}` : clause.verb,
    expires_at: formatIsoTimestamp(now + HOUR_MS),
    capabilities: parts.map((attributes) => ({
      capability,
      approval: clause.alwaysAsks ? 'each' : 'standing',
      bounds: createExactBounds(bounds, attributes),
    })),
    limits: { writes: clause.draftWriteLimit ?? DEFAULT_WRITE_LIMIT },
  };
}

function createExactBounds(bounds: readonly BoundDescriptor[], attributes: ActionAttributes): BoundsRequest {
  const entries = bounds.flatMap((bound) => {
    const values = bound.omitFromDraft ? undefined : bound.selectValues(attributes);
    const constraint = values && bound.type.createExactConstraint(values);
    return constraint === undefined ? [] : [[bound.name, constraint] as const];
  });
  return Object.fromEntries(entries);
}
