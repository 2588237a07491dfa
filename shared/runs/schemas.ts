import { z } from 'zod';

const MAX_SETTING_ENTRIES = 100;
const MAX_VIEW_PATHS = 5000;

const pathSchema = z.string().min(1).max(4096);
const absolutePathSchema = pathSchema.regex(/^\/[^\0]*$/, 'Give an absolute path');
const viewPathsSchema = z.array(absolutePathSchema).max(MAX_VIEW_PATHS);

/** The body of `POST /v1/runs/settings`. */
export const runDirectorySchema = z.strictObject({ directory: absolutePathSchema });

/** The body of `POST /v1/runs`. */
export const runRequestSchema = runDirectorySchema.extend({
  program: z.string().max(255),
  mission_id: z.string().min(1).max(200).optional(),
  view: z.strictObject({
    writable_paths: viewPathsSchema,
    hidden_paths: viewPathsSchema,
    readable_paths: viewPathsSchema,
  }),
  /** What the launcher was given before the app restarted. */
  resume: z
    .strictObject({ id: z.string().regex(/^run-[\w-]{1,64}$/), token: z.string().regex(/^cs_[\w-]{43}$/) })
    .optional(),
});
export type RunRequest = z.infer<typeof runRequestSchema>;

export const projectSandboxSchema = z.strictObject({
  project: pathSchema,
  read_paths: z.array(pathSchema).max(MAX_SETTING_ENTRIES),
  write_paths: z.array(pathSchema).max(MAX_SETTING_ENTRIES),
  hosts: z.array(z.string().min(1).max(300)).max(MAX_SETTING_ENTRIES),
  variables: z.array(z.string().min(1).max(200)).max(MAX_SETTING_ENTRIES),
});
