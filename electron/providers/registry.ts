// One line for each provider. See docs/providers.md.
export { githubModule as github } from './github/module.ts';
export { hostModule as host } from './host/module.ts';
export { localModule as local } from './local/module.ts';
export { mailModule as mail } from './mail/module.ts';
export { mcpModule as mcp } from './mcp/module.ts';
export { networkModule as network } from './network/module.ts';
export { webModule as web } from './web/module.ts';
