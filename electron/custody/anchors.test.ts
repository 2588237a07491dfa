import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findCheckpointSigner, parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { Anchors } from './anchors.ts';
import { findLatestTimestamp, findCoveringTimestamp } from '../store/timestamp-rows.ts';
import { startAuthority } from './testing/authority.ts';
import { editClosedVault } from './testing/tamper.ts';
import { openTestVault, createTemporaryHome } from './testing/vault.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';

const ELLIPTIC = 'ec -pkeyopt ec_paramgen_curve:P-256';

async function setUpAnchors() {
  const vault = await openTestVault();
  return { vault, anchors: new Anchors(vault), folder: createTemporaryHome() };
}

async function startTestAuthority(key?: string) {
  const authority = await startAuthority(key);
  onTestFinished(authority.close);
  return authority;
}

describe('an anchor directory', () => {
  test('is off until chosen, then gets a signed checkpoint only when the log has grown', async () => {
    const { vault, anchors, folder: directory } = await setUpAnchors();
    await anchors.anchorHead();
    expect(anchors.getView()).toEqual({ folder: null, authority: null });
    await anchors.enableTarget('folder', directory);
    vault.custody.appendEvent('test.event', 'x', {});
    await anchors.anchorHead();
    await anchors.anchorHead();
    const checkpoints = readdirSync(directory).map((name) =>
      parseCheckpoint(readFileSync(join(directory, name), 'utf8')),
    );
    expect(checkpoints.map(({ size }) => size)).toEqual([1, 3]);
    expect(checkpoints.every((each) => findCheckpointSigner(each, vault.signer.getManifest()))).toBe(true);
    expect(anchors.getView().folder).toMatchObject({ last: { size: 3 }, problem: null });
  });

  test('that has gone is reported and not made again, and is used when it is back', async () => {
    const { anchors, folder: directory } = await setUpAnchors();
    await anchors.enableTarget('folder', directory);
    rmSync(directory, { recursive: true });
    await anchors.anchorHead();
    expect(anchors.getView().folder?.problem).toMatch(/could not be written/);
    expect(existsSync(directory)).toBe(false);
    mkdirSync(directory);
    await anchors.anchorHead();
    expect(anchors.getView().folder?.problem).toBeNull();
    expect(readdirSync(directory)).toHaveLength(1);
  });

  test('inside the workspace is refused', async () => {
    const { vault, anchors } = await setUpAnchors();
    await expect(anchors.enableTarget('folder', vault.home)).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringContaining('outside'),
    });
  });

  test('gets no checkpoint during a custody hold', async () => {
    const { vault, anchors, folder: directory } = await setUpAnchors();
    await anchors.enableTarget('folder', directory);
    vault.custody.appendEvent('test.event', 'x', {});
    const held = await editClosedVault(vault, 'DELETE FROM custody_events WHERE seq = 2');
    await expect(new Anchors(held).anchorHead()).rejects.toMatchObject({ code: 'custody_hold' });
    expect(readdirSync(directory)).toHaveLength(1);
  });
});

describe.skipIf(lacksFeatures('openssl'))('an RFC 3161 authority', () => {
  test.each([
    ['RSA', undefined],
    ['ECDSA', ELLIPTIC],
  ])('openssl ts -verify accepts the stored %s timestamp, and the copy in the directory', async (_, key) => {
    const [{ vault, anchors, folder: directory }, authority] = [
      await setUpAnchors(),
      await startTestAuthority(key),
    ];
    await anchors.enableTarget('authority', authority.url);
    await anchors.enableTarget('folder', directory);
    await anchors.anchorHead();

    const { note, response, size } = findLatestTimestamp(vault.db)!;
    expect(parseCheckpoint(note).size).toBe(size);
    expect(authority.verifyTimestamp(note, response)).toContain('Verification: OK');
    expect(() => authority.verifyTimestamp(`${note} `, response)).toThrow('message imprint mismatch');
    expect(findCoveringTimestamp(vault.db, 2)?.size).toBe(size);

    const stamp = join(
      directory,
      readdirSync(directory).find((name) => name.endsWith('.tsr'))!,
    );
    const stamped = readFileSync(stamp.replace(/tsr$/, 'checkpoint'));
    expect(authority.verifyTimestamp(stamped, readFileSync(stamp))).toContain('Verification: OK');
  });

  test('is not turned on by a reply that is replayed, altered, oversized or no timestamp', async () => {
    const [{ vault, anchors }, authority] = [await setUpAnchors(), await startTestAuthority(ELLIPTIC)];
    let earlier: Buffer;
    const faults: [(reply: Buffer) => Buffer, RegExp][] = [
      [(reply) => ((earlier = reply), Buffer.from('<html>Sign in</html>')), /not an RFC 3161 reply/],
      [() => earlier, /answers another request/],
      [(reply) => Buffer.concat([reply.subarray(0, -1), Buffer.of(reply.at(-1)! ^ 1)]), /signature/],
      [() => Buffer.from('30053003020102', 'hex'), /declined/],
      [() => Buffer.alloc(1_000_000), /too large/],
    ];
    for (const [mutateReply, message] of faults) {
      authority.mutateReply = mutateReply;
      await expect(anchors.enableTarget('authority', authority.url)).rejects.toThrow(message);
    }
    expect(anchors.getView().authority).toBeNull();
    expect(findLatestTimestamp(vault.db)).toBeUndefined();
  });

  test('that is down does not block the anchor directory’s checkpoint', async () => {
    const [{ anchors, folder: directory }, authority] = [
      await setUpAnchors(),
      await startTestAuthority(ELLIPTIC),
    ];
    await anchors.enableTarget('authority', authority.url);
    await anchors.enableTarget('folder', directory);
    authority.close();
    await anchors.anchorHead();
    expect(anchors.getView()).toMatchObject({
      authority: { problem: expect.stringContaining('gave no usable timestamp') },
      folder: { last: { size: 3 }, problem: null },
    });
  });

  test.each(['tsa.example', 'file:///etc/hosts', 'https://sam:secret@tsa.example/'])(
    '%s is no address for one',
    async (url) => {
      await expect((await setUpAnchors()).anchors.enableTarget('authority', url)).rejects.toMatchObject({
        code: 'invalid_input',
      });
    },
  );
});
