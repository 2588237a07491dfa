import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeCommands, parseCommands } from '../../../shared/providers/git/commands.ts';
import {
  encodeSection,
  encodeSideband,
  FLUSH_PACKET,
  PacketError,
  PacketReader,
} from '../../../shared/providers/git/packets.ts';
import {
  checkProperty,
  chunkSizes,
  getFuzzParameters,
  joinFragments,
  mutateText,
  splitBytes,
  tryParse,
} from '../../../shared/testing/fuzz.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import { normaliseUpdates } from './ref-updates.ts';
import { getRepositoryName, parseRemoteUrl } from './remote-url.ts';
import { parseCommit } from './review/commit-object.ts';
import { GitOutput } from './review/git-output.ts';

const OID = 'a'.repeat(40);
const textLine = joinFragments(['a', ' ', '\r', '0000', 'é', '😀', '\ufeff', 'shallow '], 6);
const oid = fc.constantFrom(null, OID, '0123456789'.repeat(4));
const refUpdates = fc.array(
  fc.record(
    { ref: textLine.map((name) => `refs/heads/${name}`), old_oid: oid, new_oid: oid },
    { noNullPrototype: true },
  ),
  { maxLength: 3 },
);

function runGitScript(script: string, input: string): string {
  const cwd = createTemporaryHome();
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('sh', ['-c', script], { cwd, env, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

test('a helper command, ref updates, side-band data and a pack read back from chunks of any size', () => {
  const inputs = fc.tuple(refUpdates, textLine, fc.constantFrom(0, 1, 1, 1, 5000), chunkSizes);
  return checkProperty(150, inputs, async ([updates, text, repeatCount, sizes]) => {
    const message = text.repeat(repeatCount);
    const parts = [
      'connect git-receive-pack\n',
      encodeCommands(updates),
      encodeSideband(2, message),
      FLUSH_PACKET,
      text,
    ];
    const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const reader = new PacketReader(splitBytes(bytes, repeatCount > 1 ? [...sizes, 30_000] : sizes));
    expect(await reader.readTextLine()).toBe('connect git-receive-pack');
    expect(parseCommands(await reader.readLines())).toEqual(updates);
    const packets = await Array.fromAsync(reader.readSection(), ({ data }) => data.subarray(1));
    expect(Buffer.concat(packets).toString()).toBe(message);
    expect(Buffer.concat(await Array.fromAsync(reader.readRemainder())).toString()).toBe(text);
  });
});

test('mutated packets give a PacketError, or the same updates however they are chunked', () => {
  const encoded = fc.oneof(refUpdates.map(encodeCommands), fc.array(textLine).map(encodeSection));
  const readUpdates = async (chunks) => {
    try {
      return parseCommands(await new PacketReader(chunks).readLines(1000));
    } catch (error) {
      if (!(error instanceof PacketError)) throw error;
      return error.message;
    }
  };
  const mutated = mutateText(encoded, ['0000', '0001', '0003', '0004', 'ffff', '0x10']);
  return checkProperty(400, fc.tuple(mutated, chunkSizes), async ([text, sizes]) => {
    const bytes = Buffer.from(text);
    expect(await readUpdates(splitBytes(bytes, sizes))).toEqual(await readUpdates([bytes]));
  });
});

test('the tokens and bytes of git’s output read back from chunks of any size', () =>
  checkProperty(
    150,
    fc.tuple(fc.array(fc.tuple(textLine, fc.uint8Array())), chunkSizes),
    async ([records, sizes]) => {
      const bytes = Buffer.concat(
        records.flatMap(([token, content]) => [Buffer.from(`${token}\0`), content]),
      );
      const child = Object.assign(new EventEmitter(), {
        stdin: new PassThrough(),
        stdout: Readable.from(splitBytes(bytes, sizes)),
        stderr: new PassThrough(),
      });
      const output = new GitOutput(() => child, ['cat-file']);
      child.emit('close', 0);
      for (const [token, content] of records) {
        expect(await output.readToken('\0')).toBe(token);
        expect(await output.readBytes(content.length)).toEqual(Buffer.from(content));
      }
      expect(await output.readToken('\0')).toBeNull();
    },
  ));

test.skipIf(lacksFeatures('a POSIX shell'))('a pushed ref is valid exactly if git says so', async () => {
  const names = joinFragments([...Array.from('aabb//..@{}-*?[]\\~^: \t\x7fé'), '.lock', 'HEAD', '@{'], 4);
  const refs = (await fc.sample(names, getFuzzParameters(100))).map((name) => `refs/heads/${name}`);
  const script = 'while IFS= read -r ref; do git check-ref-format "$ref"; echo $?; done';
  const exitCodes = runGitScript(script, `${refs.join('\n')}\n`).split('\n');
  for (const [index, ref] of refs.entries()) {
    const updates = await tryParse(() => normaliseUpdates([{ ref, old_oid: null, new_oid: OID }]));
    expect(updates !== undefined, JSON.stringify(ref)).toBe(exitCodes[index] === '0');
  }
});

test.skipIf(lacksFeatures('a POSIX shell'))('a commit reads as git reads it', async () => {
  const identity = fc
    .tuple(joinFragments(['Ada', 'é', 'a b', 'x 1 +0000 y'], 3), fc.nat(), fc.constantFrom('+0000', '-0730'))
    .map(([name, seconds, zone]) => `${name} <a@example.org> ${seconds} ${zone}`);
  const extraHeaders = fc.subarray([
    `parent ${OID}\n`,
    `gpgsig a\n \n parent ${OID}\n author b\n`,
    'change-id x\n',
  ]);
  const message = joinFragments(['Fix', '\n', '\n\n', ' ', 'é', `parent ${OID}`, 'author x'], 6);
  const commit = fc
    .tuple(fc.nat(2), identity, identity, extraHeaders, message)
    .map(([parentCount, author, committer, headers, text]) => {
      const parents = `parent ${OID}\n`.repeat(parentCount);
      return `tree ${'b'.repeat(40)}\n${parents}author ${author}\ncommitter ${committer}\n${headers.join('')}\n${text}`;
    });
  const commits = await fc.sample(commit, getFuzzParameters(60));
  const script = String.raw`git init -q; count=0
    while IFS= read -r text; do count=$((count + 1)); printf %b "$text" >$count; echo $count; done |
    git hash-object -w -t commit --stdin-paths |
    git log --no-walk=unsorted --stdin -z --format='%P%x01%an <%ae>%x01%cn <%ce>%x01%at%x01%B'`;
  const distinct = [...new Set(commits)];
  const logged = runGitScript(
    script,
    distinct.map((text) => `${text.replaceAll('\n', '\\n')}\n`).join(''),
  ).split('\0');
  for (const [index, text] of distinct.entries()) {
    const [parents, author, committer, seconds, body] = logged[index].split('\x01');
    expect(parseCommit(OID, Buffer.from(text), 1000), text).toEqual({
      oid: OID,
      parent_count: parents ? parents.split(' ').length : 0,
      author,
      committer,
      authored_ms: seconds * 1000,
      message: body.trimEnd(),
    });
  }
});

test('a remote URL is refused, or has one plain spelling that names its host and repository', () => {
  const samples = fc.constantFrom(
    'https://git.example/team/app.git',
    'https://me@git.example:8443/a/b/',
    'http://localhost:3000/a',
  );
  const fragments = ['/..', '/.', '%2e', '%2F', '@', '?', '//', '.git', '。', 'xn--', ':443', ';'];
  return checkProperty(1000, mutateText(samples, fragments), async (text) => {
    const url = await tryParse(() => parseRemoteUrl(text));
    if (!url) return;
    expect(url.origin).toBe(new URL(text).origin);
    expect(url.href).toBe(url.origin + url.pathname);
    expect(url.pathname).not.toMatch(/%|\/\/|\/\.\.?(?:\/|$)|\/$/);
    expect(parseRemoteUrl(url.href).href).toBe(url.href);
    expect(
      getRepositoryName(url, false)
        .split('/')[0]
        .replace(/:(?:443|80)$/, ''),
    ).toBe(url.host.replace(/:(?:443|80)$/, ''));
  });
});
