// One line for each provider. See docs/providers.md.
export { githubDefinition as github } from './github/definition.ts';
export { hostDefinition as host } from './host/definition.ts';
export { localDefinition as local } from './local/definition.ts';
export { mailDefinition as mail } from './mail/definition.ts';
export { mcpDefinition as mcp } from './mcp/definition.ts';
export { networkDefinition as network } from './network/definition.ts';
export { webDefinition as web } from './web/definition.ts';
