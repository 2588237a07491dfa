import { hasEnded, type MissionSummary } from '../../shared/missions/mission.ts';

export interface TreeRow {
  readonly mission: MissionSummary;
  readonly depth: number;
}

/** Each tree flattened, a parent before its children, with the newest tree first. `missions` is oldest first. */
export function flattenTrees(missions: readonly MissionSummary[]): { live: TreeRow[]; ended: TreeRow[] } {
  const children = Map.groupBy(missions, (mission) => mission.parent_id);
  const flattenSubtree = (mission: MissionSummary, depth: number): TreeRow[] => [
    { mission, depth },
    ...(children.get(mission.mission_id) ?? []).flatMap((child) => flattenSubtree(child, depth + 1)),
  ];
  const listTrees = (ended: boolean): TreeRow[] =>
    (children.get(null) ?? [])
      .filter((root) => hasEnded(root.status) === ended)
      .toReversed()
      .flatMap((root) => flattenSubtree(root, 0));
  return { live: listTrees(false), ended: listTrees(true) };
}
