/**
 * `migrating-app.ts HOME KILL_AT` opens a workspace of an earlier release, whose data key is in `DATA_KEY`, and
 * kills itself at the KILL_AT-th step: before a statement, a close, the rename or a sync. If it
 * survives, it prints the kinds of the steps.
 */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { Database } from '../../store/database.ts';
import { openDatabase } from '../../store/migrate.ts';

const [home, killAt] = process.argv.slice(2);
const steps: string[] = [];

function countStep(kind: string): void {
  if (steps.push(kind) - 1 === Number(killAt)) process.kill(process.pid, 'SIGKILL');
}

function countCalls(owner, name: string): void {
  const original = owner[name];
  owner[name] = function (...args) {
    countStep(name);
    return original.apply(this, args);
  };
}

for (const name of ['exec', 'run', 'close']) countCalls(Database.prototype, name);
for (const name of ['renameSync', 'fsyncSync']) countCalls(fs, name);
syncBuiltinESMExports();
await openDatabase(join(home, 'countersign.db'), Buffer.from(process.env.DATA_KEY!, 'hex'));
console.log(JSON.stringify(steps));
