import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { parseServerConfig } from '../../../shared/providers/mcp/server-config.ts';
import { toForm, toLaunch } from '../../../shared/providers/mcp/server-form.ts';
import {
  checkProperty,
  chunkSizes,
  joinFragments,
  mutateJson,
  mutateText,
  splitBytes,
  tryParse,
} from '../../../shared/testing/fuzz.ts';
import { readLines } from './lines.ts';

test('a server’s lines read back from chunks of any size, and an oversized one keeps its start and end', () => {
  const maxBytes = 600;
  const line = fc.oneof(
    joinFragments(Array.from('a\ré😀'), 9),
    fc.nat(250).map((count) => Array.from({ length: count }, (_, index) => index).join()),
  );
  return checkProperty(
    100,
    fc.tuple(fc.array(line, { maxLength: 4 }), chunkSizes),
    async ([lines, sizes]) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(''));
      const actual = await Array.fromAsync(readLines(Readable.from(splitBytes(bytes, sizes)), maxBytes));
      expect(actual).toEqual(
        lines.map((text) =>
          text.length > maxBytes ? { head: text.slice(0, 256), tail: text.slice(-256) } : { text },
        ),
      );
    },
  );
});

const CONFIG = {
  mcpServers: {
    files: {
      command: 'npx',
      args: ['-y', 'files', 8080],
      cwd: '/srv',
      env: { LEVEL: 'debug', API_KEY: 'abcdefgh1234' },
    },
    hosted: {
      url: 'https://mcp.example/v1',
      headers: { 'X-Team': 'a' },
      oauth: { clientId: 'a', callbackPort: 8123 },
    },
  },
};

test('a mutated server configuration is refused with a code, or survives its form unchanged', () => {
  const samples = [JSON.stringify(CONFIG, null, 1), stringify({ mcp_servers: CONFIG.mcpServers })];
  for (const sample of samples) expect(parseServerConfig(sample).map(toLaunch)).toHaveLength(2);
  const texts = fc.oneof(
    mutateJson(CONFIG).map((config) => JSON.stringify(config)),
    mutateText(fc.constantFrom(...samples), ['//', '```\n', '\\n']),
  );
  return checkProperty(400, texts, async (text) => {
    for (const form of (await tryParse(() => parseServerConfig(text))) ?? []) {
      const launch = await tryParse(() => toLaunch(form));
      if (launch) expect(toLaunch(toForm(form.name, launch))).toEqual(launch);
    }
  });
});
