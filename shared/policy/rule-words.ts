/** A saved rule in words. */
import type { Json } from '../json.ts';
import type { BoundDescriptor } from './bound.ts';
import type { CapabilityDescriptor } from './descriptor.ts';
import type { RuleDefinition } from './saved-rule.ts';

function describeBound(bound: BoundDescriptor, constraint: Json | undefined): string[] {
  if (constraint === undefined) return [];
  const phrases = bound.describePhrases?.(constraint) ?? [
    { words: bound.words.present, values: bound.type.describeConstraint(constraint) },
  ];
  return phrases.map(({ words, values }) => `${words} ${values.join(', ')}`.trim());
}

/** What `definition` matches, without its effect and scope. */
export function describeRuleBounds(
  { capability, bounds }: RuleDefinition,
  descriptor: CapabilityDescriptor | undefined,
): string {
  const custom = descriptor?.rules?.describeBounds?.(bounds);
  if (custom !== undefined) return custom;
  const subject = descriptor?.rules?.subject ?? `calls of ${capability}`;
  const phrases = (descriptor?.bounds ?? []).flatMap((bound) => describeBound(bound, bounds[bound.name]));
  return phrases.length > 0 ? [subject, ...phrases].join(' ') : `all ${subject}`;
}

/** `agentName` is null for a rule that applies to every agent. The expiry is in local time. */
export function describeRuleScope(
  { project, expires_at }: RuleDefinition,
  descriptor: CapabilityDescriptor | undefined,
  agentName: string | null,
): string {
  const anyProject = descriptor?.rules?.extractProject ? 'every project' : null;
  const projectName = project ?? anyProject;
  return [
    `for ${agentName ?? 'every agent'}`,
    projectName && `in ${projectName}`,
    expires_at &&
      `until ${new Date(expires_at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}`,
  ]
    .filter(Boolean)
    .join(' ');
}
