import type { Command } from 'commander';
import type { ConnectOptions } from '../../transport.ts';
import { parseSeconds, addConnectionOptions } from '../connection.ts';

export function defineCommand(command: Command): void {
  addConnectionOptions(command)
    .description('serve the capabilities as MCP tools on standard input and output')
    .option(
      '--wait <seconds>',
      'how long a call waits before it answers "pending" (default: as long as the client allows)',
      parseSeconds,
    )
    .action(async (options: ConnectOptions & { readonly wait?: number }) => {
      // Imported here, so that `countersign --help` does not load the MCP SDK.
      const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
      const { createServer } = await import('../../mcp/server.ts');
      const { StrictStdio } = await import('../../mcp/strict-stdio.ts');
      serveStdio(() => createServer(options, options.wait), {
        transport: new StrictStdio(process.stdin, process.stdout),
        onerror: (error) => console.error(`countersign mcp: ${error.message}`),
      });
    });
}
