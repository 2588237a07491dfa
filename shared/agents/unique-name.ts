import type { Agent } from './agent.ts';

function toComparisonKey(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s\p{Default_Ignorable_Code_Point}]/gu, '');
}

/** `name`, with a number appended if an agent that is not revoked already has it. Requests show only the name. */
export function getUniqueAgentName(name: string, agents: readonly Pick<Agent, 'name' | 'status'>[]): string {
  const usedKeys = new Set(
    agents.filter(({ status }) => status !== 'revoked').map((agent) => toComparisonKey(agent.name)),
  );
  let candidate = name;
  for (let number = 2; usedKeys.has(toComparisonKey(candidate)); number += 1)
    candidate = `${name} (${number})`;
  return candidate;
}
