/** Those whose descriptor has `extractLocation`, which a test checks. Importing the descriptors would slow the launch. */
const LOCATED_CAPABILITIES = new Set(['host.command.run', 'host.file.edit', 'network.host.connect']);

/** Whether the actions of `capability` belong to a project. */
export function hasLocation(capability: string): boolean {
  return LOCATED_CAPABILITIES.has(capability);
}
