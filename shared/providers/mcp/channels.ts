import { z } from 'zod';
import { defineChannel } from '../../ipc-channel.ts';
import { inputResponseSchema, type InputRequest } from './input-requests.ts';
import {
  internalKindSchema,
  launchSchema,
  SERVER_LIMITS,
  serverFeaturesSchema,
  serverNameSchema,
  toolChoiceSchema,
  type ArgumentDescription,
  type SignInStatus,
  type Launch,
  type Server,
  type ToolView,
} from './servers.ts';

const serverParamsSchema = z.strictObject({ name: serverNameSchema });
const launchParamsSchema = serverParamsSchema.extend({ launch: launchSchema });

/** `offered` is the definition that was on screen. */
const toolUpdateSchema = z.strictObject({
  tool: z.string(),
  offered: z.string().nullable(),
  choice: toolChoiceSchema,
  internal: internalKindSchema,
});

export const mcpChannels = {
  'servers.list': defineChannel(z.void()).withResult<Server<ToolView>[]>(),
  /** Saved only once the server has answered. Every tool starts off. */
  'servers.add': defineChannel(launchParamsSchema).withResult(),
  /** Gives a server a new command, address or secret, and keeps the choices for its tools. */
  'servers.change': defineChannel(launchParamsSchema).withResult(),
  /** With its secrets masked. `servers.change` restores each masked value that is unchanged. */
  'servers.get-launch': defineChannel(serverParamsSchema).withResult<Launch | null>(),
  /** `id` is that of a call under way. A write then ends as an unknown outcome. */
  'servers.stop-waiting': defineChannel(z.strictObject({ id: z.string() })).withResult(),
  'servers.refresh': defineChannel(serverParamsSchema).withResult(),
  /** Null for a server that does not use OAuth. */
  'servers.get-sign-in': defineChannel(serverParamsSchema).withResult<SignInStatus | null>(),
  'servers.renew-sign-in': defineChannel(serverParamsSchema).withResult(),
  'servers.remove': defineChannel(serverParamsSchema).withResult(),
  'servers.set-tool': defineChannel(serverParamsSchema.extend(toolUpdateSchema.shape)).withResult(),
  /** Applies every update, or none. */
  'servers.set-tools': defineChannel(
    serverParamsSchema.extend({ updates: z.array(toolUpdateSchema).max(2 * SERVER_LIMITS.tools) }),
  ).withResult(),
  'servers.set-features': defineChannel(
    serverParamsSchema.extend({ features: serverFeaturesSchema.partial() }),
  ).withResult(),
  /** The arguments of the tool that the action `id` calls, in its schema's order. Empty if the tool has changed since. */
  'servers.describe-arguments': defineChannel(z.strictObject({ id: z.string() })).withResult<
    ArgumentDescription[]
  >(),
  'servers.list-input-requests': defineChannel(z.void()).withResult<InputRequest[]>(),
  /** Accepting a request for a URL opens it in the browser. */
  'servers.answer-input-request': defineChannel(
    z.strictObject({ id: z.string(), response: inputResponseSchema }),
  ).withResult(),
};
