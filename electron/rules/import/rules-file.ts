/** The file in which rules move between workspaces. It confers nothing until the principal reviews and saves it. */
import { writeFile } from 'atomically';
import { z } from 'zod';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { ruleDraftSchema, type RuleDraft } from '../../../shared/policy/saved-rule.ts';
import { isExpired } from '../../policy/rule-index.ts';
import type { RuleDependencies } from '../dependencies.ts';
import { createUnsupportedError, type ImportSource } from './entry.ts';
import { readJsonDocument } from './json-document.ts';

const SCHEMA_ID = 'countersign-rules/v1';

const fileSchema = z.strictObject({ schema: z.literal(SCHEMA_ID), rules: z.array(z.unknown()) });
/** An agent is named, because its id differs between workspaces. */
const entrySchema = ruleDraftSchema.omit({ agent_id: true }).extend({ agent: z.string().min(1).nullish() });

/** Writes the rules that are in force, except built-in ones. */
export async function writeRulesFile(
  { policies, agents, now }: RuleDependencies,
  path: string,
): Promise<void> {
  const rules = policies.rules
    .listRules()
    .filter(
      ({ enabled, origin, definition }) => enabled && origin !== 'built_in' && !isExpired(definition, now()),
    )
    .map(({ definition: { effect, capability, bounds, agent_id, project, expires_at, note } }) => ({
      effect,
      capability,
      bounds,
      agent: agent_id === null ? undefined : (agents.get(agent_id)?.name ?? agent_id),
      project: project ?? undefined,
      expires_at: expires_at ?? undefined,
      note: note ?? undefined,
    }));
  await writeFile(path, `${JSON.stringify({ schema: SCHEMA_ID, rules }, null, 2)}\n`);
}

function convertEntry({ agents }: RuleDependencies, entry: unknown): RuleDraft[] {
  const { agent, ...draft } = parseOrRefuse(entrySchema, entry, 'rule');
  if (!agent) return [draft];
  const [match, other] = agents.list().filter(({ name, status }) => name === agent && status !== 'revoked');
  if (match && !other) return [{ ...draft, agent_id: match.id }];
  throw createUnsupportedError(
    `${match ? 'More than one' : 'No'} paired agent is named ${JSON.stringify(agent)}.`,
  );
}

export async function readRulesFile(dependencies: RuleDependencies, path: string): Promise<ImportSource> {
  const { rules } = await readJsonDocument(path, fileSchema);
  const entries = rules.map((entry) => ({
    source: JSON.stringify(entry),
    toDrafts: () => convertEntry(dependencies, entry),
  }));
  return { paths: [path], entries };
}
