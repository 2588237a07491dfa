/** The stored form of MCP servers. A field that is added must be optional. */
import { z } from 'zod';
import { jsonObjectSchema } from '../../../shared/protocol/objects.ts';

const settings = z.array(z.object({ name: z.string(), value: z.string(), secret: z.boolean() }));

export const storedLaunchSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('stdio'),
    command: z.string(),
    args: z.array(z.string()),
    cwd: z.string().optional(),
    settings,
  }),
  z.object({
    kind: z.literal('http'),
    url: z.string(),
    settings,
    oauth: z
      .object({
        client_id: z.string().optional(),
        client_secret: z.string().optional(),
        scope: z.string().optional(),
        redirect_port: z.number().optional(),
      })
      .optional(),
  }),
]);

export const storedServerSchema = z.object({
  name: z.string(),
  tools: z.array(
    z.object({
      name: z.string(),
      approval: z.enum(['off', 'ask', 'allow']),
      read_only: z.boolean(),
      offered: z.string().nullable(),
      reviewed: z.string().nullable(),
      argument_order: z.array(z.string()).optional(),
    }),
  ),
  features: z
    .object({
      resources: z.enum(['off', 'ask', 'allow']),
      prompts: z.enum(['off', 'ask', 'allow']),
      completions: z.enum(['off', 'allow']),
      input: z.enum(['off', 'ask', 'relay']),
    })
    .optional(),
  offered_features: z.array(z.enum(['resources', 'prompts', 'completions'])).optional(),
});

/** The entries that a server was imported from. They hold its secrets, so they are stored as a connection. */
export const storedOriginsSchema = z.array(
  z.object({
    program: z.string(),
    file: z.string(),
    path: z.array(z.string()),
    entry: jsonObjectSchema,
    /** A unified diff that puts the entry's text back. */
    patch: z.string(),
    /** The server's `credential_id` if the import created it. */
    credential_id: z.string().optional(),
    /** Orders the imports from one file. */
    sequence: z.number(),
  }),
);
export type ServerOrigin = z.infer<typeof storedOriginsSchema>[number];
