/** The limits that hold for an agent in a mission that other agents delegated to it. */
import type { OrdinaryGrants } from './agent.ts';
import { findMailLimits, type MailLimits } from './mail-grant.ts';

type Patterns = string[] | undefined;

/** Two patterns are disjoint unless one contains the other. An absent list allows any value. */
function intersectPatterns(
  first: Patterns,
  second: Patterns,
  containsPattern: (outer: string, inner: string) => boolean,
): Patterns {
  if (!first || !second) return first ?? second;
  const selectContained = (inners: string[], outers: string[]): string[] =>
    inners.filter((inner) =>
      outers.some((outer) => containsPattern(outer.toLowerCase(), inner.toLowerCase())),
    );
  return [...new Set([...selectContained(first, second), ...selectContained(second, first)])];
}

function containsMailbox(outer: string, inner: string): boolean {
  return outer.endsWith('*') ? inner.replace(/\*$/, '').startsWith(outer.slice(0, -1)) : outer === inner;
}

function containsSender(outer: string, inner: string): boolean {
  return outer.startsWith('*@') ? inner.endsWith(outer.slice(1)) : outer === inner;
}

function intersectMailLimits(first: MailLimits, second: MailLimits): MailLimits {
  const mailboxes = intersectPatterns(first.mailboxes, second.mailboxes, containsMailbox);
  const senders = intersectPatterns(first.senders, second.senders, containsSender);
  // An empty list of mailboxes matches no message.
  if (senders?.length === 0) return { mailboxes: [] };
  const max_age_days = Math.min(first.max_age_days ?? Infinity, second.max_age_days ?? Infinity);
  return {
    ...(mailboxes && { mailboxes }),
    ...(senders && { senders }),
    ...(max_age_days < Infinity && { max_age_days }),
  };
}

/** Narrows the part of `grants` that a provider enforces. The gate checks the other parts for each agent. */
export function narrowToDelegator(grants: OrdinaryGrants, delegator: OrdinaryGrants): OrdinaryGrants {
  const entries = [...(grants.read_mail ?? []), ...(delegator.read_mail ?? [])];
  const read_mail = [...new Set(entries.map(({ account }) => account.toLowerCase()))].flatMap((account) => {
    const [own, inherited] = [findMailLimits(grants, account), findMailLimits(delegator, account)];
    return own && inherited ? [{ account, ...intersectMailLimits(own, inherited) }] : [];
  });
  return { ...grants, read_mail };
}
