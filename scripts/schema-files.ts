import * as z from 'zod';
import { custodyEventSchema } from '../shared/custody/event.ts';
import { successionSchema } from '../shared/custody/succession.ts';
import { headerSchema, recordSchema } from '../shared/export/format.ts';
import { exportRequestSchema } from '../shared/export/request.ts';
import { proposalSchema } from '../shared/actions/proposal.ts';
import { missionRequestSchema } from '../shared/missions/request.ts';
import { PROFILE_SCHEMAS } from '../shared/protocol/objects.ts';
import { savedChainSchema } from '../shared/export/parts.ts';

const SCHEMAS: Record<string, z.ZodType> = {
  ...PROFILE_SCHEMAS,
  'countersign-chain/v1': savedChainSchema,
  'countersign-custody-event/v1': custodyEventSchema,
  'countersign-key-succession/v1': successionSchema,
  'countersign-export-header/v1': headerSchema,
  'countersign-export-record/v1': recordSchema,
  'countersign-export-request/v1': exportRequestSchema,
  'countersign-proposal/v1': proposalSchema,
  'countersign-mission-request/v1': missionRequestSchema,
};

export function getSchemaFileName(id: string): string {
  return `${id.replace('/', '.')}.json`;
}

/** The text of each file in `schemas/`, by its name. */
export function generateSchemaFiles(): Record<string, string> {
  const files = Object.entries(SCHEMAS).map(([id, schema]): [string, string] => {
    const generated = z.toJSONSchema(schema, {
      io: 'input',
      unrepresentable: 'any',
      override({ jsonSchema }) {
        // The format says all that this long pattern does.
        if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
      },
    });
    return [getSchemaFileName(id), `${JSON.stringify({ title: id, ...generated }, null, 2)}\n`];
  });
  return Object.fromEntries(files);
}
