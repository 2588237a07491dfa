/** MCP servers behind the gate, as the principal describes them and as the window is told of them. */
import { z } from 'zod';
import { INTERNAL_KINDS, type InternalKind } from '../../policy/workspace-policy.ts';
import { isLoopbackHost } from '../../loopback.ts';
import type { ReadFeature } from './capabilities.ts';

export const SERVER_LIMITS = {
  tools: 1000,
  definitionCharacters: 200_000,
  shortestSecret: 6,
  resultBytes: 48 * 2 ** 20,
  /** Pending requests for input, for each server. */
  inputRequests: 20,
  inputRounds: 10,
} as const;

/** Stands for a secret in a server's answers, and in its settings when the window edits them. */
export const SECRET_MASK = '[secret]';

export const serverNameSchema = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,31}$/, 'Use up to 32 lower-case letters, digits and hyphens, such as files');

/** An environment variable or an HTTP header. A secret one is blanked out of whatever the server answers. */
const settingSchema = z
  .strictObject({
    name: z.string().regex(/^[\w.-]+$/, 'A name has only letters, digits, dots, hyphens and underscores'),
    value: z.string().max(20_000),
    secret: z.boolean(),
  })
  .refine(({ value, secret }) => !secret || value.length >= SERVER_LIMITS.shortestSecret, {
    error: `A value of under ${SERVER_LIMITS.shortestSecret} characters cannot be kept secret without garbling results`,
  });
export type ServerSetting = z.infer<typeof settingSchema>;

const settings = z.array(settingSchema).max(100);

/** Whether `text` is an https URL, or an http URL on this computer. */
export function isSecureAddress(text: string): boolean {
  const url = URL.parse(text);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackHost(url.hostname));
}

const address = z
  .string()
  .refine(isSecureAddress, 'Give an https address. Plain http is only for a server on this computer');

/** Without `client_id`, the client is registered dynamically. */
const oauthSchema = z.strictObject({
  client_id: z.string().min(1).max(2000).optional(),
  client_secret: z.string().min(1).max(2000).optional(),
  scope: z.string().min(1).max(2000).optional(),
  /** For a client that is registered with a fixed port. */
  redirect_port: z.int().min(1).max(65_535).optional(),
});
export type OAuthSettings = z.infer<typeof oauthSchema>;
export type SignInStatus = 'active' | 'expired' | 'insufficient_scope';

export const launchSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('stdio'),
    command: z.string().trim().min(1),
    args: z.array(z.string()).max(200),
    cwd: z.string().min(1).max(4096).optional(),
    settings,
  }),
  z.strictObject({ kind: z.literal('http'), url: address, settings, oauth: oauthSchema.optional() }),
]);
export type Launch = z.infer<typeof launchSchema>;

export const toolChoiceSchema = z.strictObject({
  approval: z.enum(['off', 'ask', 'allow']),
  /**
   * The principal states that the tool has no side effects, so a call that failed or lost its reply can be repeated.
   */
  read_only: z.boolean(),
});
export type ToolChoice = z.infer<typeof toolChoiceSchema>;

const approvalSchema = z.enum(['off', 'ask', 'allow']);

/** What passes through besides tools. */
export const serverFeaturesSchema = z.strictObject({
  resources: approvalSchema,
  prompts: approvalSchema,
  /** A completion follows a keystroke, and cannot wait for a click. */
  completions: z.enum(['off', 'allow']),
  /** `ask` shows a request for input in the window. `relay` also lets the calling agent's program answer it. */
  input: z.enum(['off', 'ask', 'relay']),
});
export type ServerFeatures = z.infer<typeof serverFeaturesSchema>;

export const DEFAULT_FEATURES: ServerFeatures = {
  resources: 'off',
  prompts: 'off',
  completions: 'off',
  input: 'ask',
};

export const internalKindSchema = z.enum(INTERNAL_KINDS).nullable();

export type ServerTool = ToolChoice & {
  readonly name: string;
  /** Canonical JSON of the definition that the server gives now; null once it no longer offers the tool. */
  readonly offered: string | null;
  /** The definition that the principal switched on; null while the tool is off. */
  readonly reviewed: string | null;
  /** The order of the properties in its input schema, which canonical JSON loses. */
  readonly argument_order?: readonly string[];
};

export interface Server<Tool = ServerTool> {
  readonly name: string;
  /** The command line or the address, without secrets. */
  readonly where: string;
  /** Why the last attempt to reach it failed. */
  readonly fault: string | null;
  /** Names what its last listing offered and Countersign cannot use. */
  readonly warnings: readonly string[];
  readonly tools: readonly Tool[];
  /** The programs whose configuration it was moved from. */
  readonly imported_from: readonly string[];
  readonly features: ServerFeatures;
  /** The features that the server declared when it was last asked. */
  readonly offered_features: readonly ReadFeature[];
}

export interface ToolUpdate {
  readonly tool: string;
  /** The definition that was on screen. */
  readonly offered: string | null;
  readonly choice: ToolChoice;
}

export interface ArgumentDescription {
  readonly name: string;
  readonly description?: string;
}

export type ToolView = ServerTool & { readonly internal: InternalKind | null };
