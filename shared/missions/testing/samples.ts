import { policyEngine } from '../../providers/index.ts';
import { normaliseTerms } from '../normalise.ts';
import { missionRequestSchema } from '../request.ts';

export const REPOSITORY = 'acme/site';
export const SHA = 'a'.repeat(40);
const ACCOUNTS = { github: 'octo', git: 'octo', mail: 'sam@home.example' };

export function createTerms(capabilities, rest = {}) {
  const request = { title: 'Work', expires_at: '2030-01-01T00:00:00Z', capabilities, ...rest };
  return normaliseTerms(missionRequestSchema.parse(request), ({ name }) => ACCOUNTS[name]);
}

/** A GitHub clause; `operation` is the class without `github.`. */
export function createClause(operation: string, bounds = {}, approval = 'standing') {
  return { capability: `github.${operation}`, approval, bounds: { repository: REPOSITORY, ...bounds } };
}

export function createFile(path: string, content = 'text', rest = {}) {
  return { path, content, encoding: 'utf8', mode: '100644', base: null, ...rest };
}

export function createChanges(...paths: string[]) {
  return { files: paths.map((path) => ({ path })), incomplete: null };
}

/** The part of a GitHub payload that missions read. */
export function createPayload(fields) {
  return { account: ACCOUNTS.github, repository: REPOSITORY, default_branch: 'main', ...fields };
}

/** `standing`, `ask`, the name of the violated bound, or `capability` if `terms` do not list it. */
export function evaluatePayload(terms, capability: string, payload) {
  const { effect, reason } = policyEngine.evaluateAction(
    { capability, payload },
    { contracts: [{ id: 'mission', clauses: terms.capabilities }] },
  );
  if (effect === 'deny') return /bound "(\w+)"/.exec(reason)?.[1] ?? 'capability';
  return effect === 'allow' ? 'standing' : 'ask';
}
