import * as z from 'zod';
import { timeSchema } from '../protocol/objects.ts';
import { isTimeZone } from '../time-zone.ts';

export const EXPORT_LIMITS = {
  selection: 10_000,
  /** A browser holds the whole report in memory, and checks a few hundred signatures a second. */
  reportActions: 20_000,
  checkpointCharacters: 20_000,
} as const;

const id = z.string().min(1).max(200);

export const EXPORT_FORMATS = ['jsonl', 'csv', 'html'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** Which actions an export holds. A range is on the time of the proposal: `from` inclusive, `to` exclusive. */
export const scopeSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('everything') }),
  z.strictObject({ kind: z.literal('range'), from: timeSchema.optional(), to: timeSchema.optional() }),
  z.strictObject({ kind: z.literal('mission'), mission_id: id }),
  z.strictObject({ kind: z.literal('selection'), ids: z.array(id).min(1).max(EXPORT_LIMITS.selection) }),
]);
export type Scope = z.infer<typeof scopeSchema>;

/** The body of `POST /v1/exports`. */
export const exportRequestSchema = z.strictObject({
  scope: scopeSchema.default({ kind: 'everything' }),
  format: z.enum(EXPORT_FORMATS).default('jsonl'),
  withhold_payloads: z.boolean().default(false),
  /** Includes the content that is otherwise withheld because it holds a secret. */
  include_secrets: z.boolean().optional(),
  /** A checkpoint that the export must be provably consistent with. Those of earlier exports always are. */
  since: z.string().max(EXPORT_LIMITS.checkpointCharacters).optional(),
  /** The IANA time zone of the times in a CSV or a report. The default is the app's. */
  time_zone: z
    .string()
    .max(100)
    .refine(isTimeZone, 'Give an IANA time zone, such as Pacific/Auckland')
    .optional(),
});
export type ExportRequest = z.infer<typeof exportRequestSchema>;

/** Returns -1 if `at` is before the range, 0 if it is within it, and 1 if it is after it. */
export function compareToRange({ from, to }: Extract<Scope, { kind: 'range' }>, at: string): -1 | 0 | 1 {
  const time = Date.parse(at);
  if (from !== undefined && time < Date.parse(from)) return -1;
  return to !== undefined && time >= Date.parse(to) ? 1 : 0;
}

/** The HTTP trailer that gives the number of actions whose content was withheld because it holds a secret. */
export const WITHHELD_TRAILER = 'countersign-withheld';
