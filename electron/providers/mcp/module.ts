import type { InternalKind } from '../../../shared/policy/workspace-policy.ts';
import type { ToolUpdate } from '../../../shared/providers/mcp/servers.ts';
import { getMcpCapabilityId, type McpPayload } from '../../../shared/providers/mcp/capabilities.ts';
import type { mcpChannels } from '../../../shared/providers/mcp/channels.ts';
import type { HandlerPorts, ProviderModule } from '../module.ts';
import { createMcpServers, type McpServers } from './index.ts';

/** In this order, a failure part of the way leaves each tool with less authority, never more. */
function updateTools(
  mcp: McpServers,
  server: string,
  updates: readonly (ToolUpdate & { readonly internal: InternalKind | null })[],
  { getInternalKind, setInternalKind }: HandlerPorts,
): void {
  const kinds = updates.map(({ tool, choice, internal }) => ({
    capability: getMcpCapabilityId(server, tool),
    kind: choice.approval === 'off' ? null : internal,
  }));
  for (const { capability } of kinds) if (getInternalKind(capability)) setInternalKind(capability, null);
  mcp.setTools(server, updates);
  for (const { capability, kind } of kinds) if (kind) setInternalKind(capability, kind);
}

export const mcpModule: ProviderModule<McpServers, typeof mcpChannels> = {
  order: 100,
  createSource: createMcpServers,
  createHandlers: (getSource, ports) => ({
    'servers.list'() {
      const mcp = getSource();
      return mcp.listServers().map((server) => ({
        ...server,
        tools: server.tools.map((tool) => ({
          ...tool,
          internal: ports.getInternalKind(getMcpCapabilityId(server.name, tool.name)),
        })),
      }));
    },
    'servers.add': ({ name, launch }, signal) => getSource().add(name, launch, signal, ports.openBrowser),
    'servers.change': ({ name, launch }, signal) =>
      getSource().changeServer(name, launch, signal, ports.openBrowser),
    'servers.renew-sign-in': ({ name }, signal) => getSource().signInAgain(name, signal, ports.openBrowser),
    'servers.refresh': ({ name }, signal) => getSource().refreshServer(name, signal),
    'servers.get-launch': ({ name }) => getSource().getMaskedLaunch(name),
    'servers.stop-waiting': ({ id }) => getSource().stopWaiting(id),
    'servers.remove'({ name }) {
      const mcp = getSource();
      const tools = mcp.listServers().find((server) => server.name === name)?.tools ?? [];
      for (const tool of tools) ports.setInternalKind(getMcpCapabilityId(name, tool.name), null);
      return mcp.remove(name);
    },
    'servers.set-tool': ({ name, ...update }) => updateTools(getSource(), name, [update], ports),
    'servers.set-tools': ({ name, updates }) => updateTools(getSource(), name, updates, ports),
    'servers.set-features': ({ name, features }) => getSource().setFeatures(name, features),
    'servers.describe-arguments': ({ id }) =>
      getSource().describeArguments(ports.getActionDetail(id).payload as McpPayload),
    'servers.get-sign-in': ({ name }) => getSource().getSignInStatus(name),
    'servers.list-input-requests': () => getSource().inputBroker.listRequests(),
    async 'servers.answer-input-request'({ id, response }) {
      const { inputBroker } = getSource();
      const { params } = inputBroker.requireRequest(id, 'principal');
      if (params.mode === 'url' && response.action === 'accept') await ports.openBrowser(params.url);
      await inputBroker.answerRequest(id, response, 'principal');
    },
  }),
};
