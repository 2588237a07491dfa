import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryHome } from '../custody/testing/vault.ts';

/** A mount namespace gives the child a small disk that nothing else sees. */
const OWN_MOUNTS = ['--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...OWN_MOUNTS, 'true']).status === 0;

test.skipIf(!canMount)(
  'on a full disk nothing new runs, and a confirmed result is kept until there is room',
  () => {
    const script = 'mount -t tmpfs -o size=4m tmpfs "$2" && exec "$0" "$1" "$2"';
    const scenario = join(import.meta.dirname, 'testing/fill-disk.ts');
    const printed = execFileSync('unshare', [
      ...OWN_MOUNTS,
      'sh',
      '-c',
      script,
      process.execPath,
      scenario,
      createTemporaryHome(),
    ]);
    expect(JSON.parse(printed.toString())).toEqual({
      filled: 'ENOSPC',
      whileFull: {
        propose: 'storage_failed',
        approve: 'storage_failed',
        statuses: ['working', 'awaiting_approval'],
      },
      afterwards: { statuses: ['completed', 'awaiting_approval'], hold: null, faults: 0 },
      sent: ['under way'],
    });
  },
);
