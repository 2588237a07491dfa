// One line for each provider. See docs/providers.md.
export { githubViews as github } from './github/views.ts';
export { hostViews as host } from './host/views.ts';
export { localViews as local } from './local/views.ts';
export { mailViews as mail } from './mail/views.ts';
export { mcpViews as mcp } from './mcp/views.ts';
export { networkViews as network } from './network/views.ts';
export { webViews as web } from './web/views.ts';
