import { expect, onTestFinished, test, vi } from 'vitest';
import { Refusal } from '../../shared/refusal.ts';
import { Database } from '../store/database.ts';
import { toInternalErrorRefusal } from '../store/internal-errors.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import { createOutbox, HOST_RUN, SEND, SENT } from './testing/outbox-provider.ts';

const TEXTS = ['first', 'second', 'third'];

/** Each text is proposed by its own agent, and is allowed without a click. */
async function startAgents() {
  const { outbox, providers } = createOutbox();
  for (const provider of providers) provider.capability.approval = 'allow';
  const app = await startHarness({ providers });
  const { workspace } = app;
  const { db } = workspace.vault;
  const callers = TEXTS.map((name) => workspace.authenticateToken(app.pairAgent(name).token));
  const reader = new Database(db.path, { readOnly: true });
  // On a slow machine the time limit of a group would otherwise split it.
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => {
    clock.mockRestore();
    reader.close();
  });
  return {
    app,
    clock,
    db,
    outbox,
    providers,
    /** Reads through another connection, which sees only what is committed. */
    readCommittedStatus: (id) => reader.get('SELECT status FROM actions WHERE id = ?', id)?.status,
    proposeAll: (texts = TEXTS, capability = SEND) =>
      texts.map((text, index) =>
        workspace.gate.proposeAction(callers[index], { capability, input: { text } }),
      ),
    /** Returns the status of each stored action after a restart, by its title. */
    async readStatusesAfterRestart() {
      await app.restartWorkspace();
      expect(app.workspace.vault.custody.getHoldReason()).toBeNull();
      expect((await app.workspace.vault.custody.auditLog()).faults).toBe(0);
      return Object.fromEntries(
        app.workspace.actions.listLatest(10).map(({ title, status }) => [title, status]),
      );
    },
  };
}

/** Calls `beforeCommit` ahead of each COMMIT, which fails if it throws. Returns a function that stops this. */
function interceptCommits(db, beforeCommit) {
  const run = db.run.bind(db);
  db.run = (sql, ...params) => {
    if (sql === 'COMMIT') beforeCommit();
    return run(sql, ...params);
  };
  return () => delete db.run;
}

function throwDiskFull() {
  throw Object.assign(new Error('database or disk is full'), { errcode: 13 });
}

async function getResultCodes(proposals) {
  return (await Promise.allSettled(proposals)).map(({ status, reason }) =>
    status === 'fulfilled'
      ? 'accepted'
      : (reason instanceof Refusal ? reason : toInternalErrorRefusal(reason)).code,
  );
}

test('concurrent agents share two commits, and nothing is observable before its commit', async () => {
  const { app, db, providers, proposeAll, readCommittedStatus } = await startAgents();
  const { gate, actions } = app.workspace;
  const observed = [];
  const recordObservation = (source, id, status) =>
    observed.push({ source, status, committed: readCommittedStatus(id) });
  providers[0].execute = (_payload, { execution_id }) => {
    recordObservation('provider', execution_id, 'working');
    return SENT;
  };
  const observeMemory = () =>
    actions.listLatest(3).forEach(({ id }) => recordObservation('poll', id, actions.get(id).status));
  interceptCommits(db, () => queueMicrotask(observeMemory));
  app.workspace.events.on('actions', (changed) =>
    changed.forEach(({ id, status }) => recordObservation('window', id, status)),
  );

  const commits = db.commits;
  await Promise.all(
    proposeAll().map(async (proposal) => {
      const { id, status } = await proposal;
      recordObservation('proposal', id, status);
      recordObservation('answer', id, (await gate.waitForAnswer(id, 5000)).execution.status);
    }),
  );
  expect(db.commits - commits).toBe(2);
  await expect
    .poll(() => observed.filter(({ source, status }) => source === 'window' && status === 'completed'))
    .toHaveLength(3);
  expect(new Set(observed.map(({ source }) => source)).size).toBe(5);
  expect(observed.filter(({ status, committed }) => status !== committed)).toEqual([]);
});

test('a lone agent has two commits, and waits for no timer', async () => {
  const { app, db, proposeAll, readCommittedStatus } = await startAgents();
  const commits = db.commits;
  const [{ id }] = await Promise.all(proposeAll(['alone']));
  for (let iteration = 0; iteration < 2; iteration += 1) await new Promise(setImmediate);
  expect([readCommittedStatus(id), db.commits - commits]).toEqual(['completed', 2]);
  expect(app.logged).toEqual([]);
});

test('a group that takes long leaves its remaining jobs to the next one', async () => {
  const { db, clock } = await startAgents();
  const commits = db.commits;
  const jobs = [0, 1000, 1000, 1000].map((timeMs) =>
    db.commitInGroup(() => {
      clock.mockReturnValue(timeMs);
      return db.commits - commits;
    }),
  );
  expect(await Promise.all(jobs)).toEqual([0, 0, 1, 1]);
});

test('a refusal after an action was written undoes that action alone', async () => {
  const { app, outbox, providers, proposeAll, readStatusesAfterRestart } = await startAgents();
  providers[0].checkGrants = ({ text }) => {
    if (text === 'second') throw new Refusal('not_connected', 'Refused at admission.');
  };
  expect(await getResultCodes(proposeAll())).toEqual(['accepted', 'not_connected', 'accepted']);
  await app.workspace.gate.waitUntilIdle();
  expect(outbox.sent).toEqual(['first', 'third']);
  expect(await readStatusesAfterRestart()).toEqual({
    'Send first': 'completed',
    Send: 'refused',
    'Send third': 'completed',
  });
});

test('an action that does not fit on the disk fails alone', async () => {
  const { app, db, outbox, providers, proposeAll, readStatusesAfterRestart } = await startAgents();
  providers[0].describe = ({ text }) => ({ title: text.slice(0, 5), target: 'outbox', effect: text });
  const large = Array.from({ length: 5000 }, () => crypto.randomUUID()).join(' ');
  // The secret scan of a large text yields, so the small proposals are prepared as late as the large one.
  const commitInGroup = db.commitInGroup.bind(db);
  const { promise: allPrepared, resolve } = Promise.withResolvers();
  let preparedCount = 0;
  db.commitInGroup = (work) => {
    if (++preparedCount === 3) resolve();
    return allPrepared.then(() => commitInGroup(work));
  };
  db.exec(`PRAGMA max_page_count = ${db.get('PRAGMA page_count').page_count + 10}`);

  expect(await getResultCodes(proposeAll(['first', large, 'third']))).toEqual([
    'accepted',
    'storage_failed',
    'accepted',
  ]);
  await app.workspace.gate.waitUntilIdle();
  expect(outbox.sent).toEqual(['first', 'third']);
  expect(await readStatusesAfterRestart()).toEqual({ first: 'completed', third: 'completed' });
});

test('while commits fail, no proposal is accepted and no provider is called', async () => {
  const { app, db, outbox, proposeAll, readStatusesAfterRestart } = await startAgents();
  const restoreCommits = interceptCommits(db, throwDiskFull);
  expect(await getResultCodes(proposeAll())).toEqual(TEXTS.map(() => 'storage_failed'));
  restoreCommits();
  expect([outbox.sent, app.workspace.actions.listUnsettled()]).toEqual([[], []]);
  expect(await readStatusesAfterRestart()).toEqual({});
});

test('results whose commit fails are not confirmed, and are stored once there is room', async () => {
  const { app, db, outbox, proposeAll, readStatusesAfterRestart } = await startAgents();
  const releases = TEXTS.map(() => outbox.holdNextCall());
  const proposed = await Promise.all(proposeAll());
  const restoreCommits = interceptCommits(db, throwDiskFull);
  for (const release of releases) release(SENT);
  await app.workspace.gate.waitUntilIdle();
  for (const { id } of proposed)
    expect(await app.workspace.gate.waitForAnswer(id)).toMatchObject({
      execution: { status: 'working' },
      receipt: undefined,
    });

  restoreCommits();
  await app.advanceClockAndRunTasks(1000);
  expect(outbox.sent).toEqual(TEXTS);
  expect(Object.values(await readStatusesAfterRestart())).toEqual(TEXTS.map(() => 'completed'));
});

test('of two claims in one group, one is granted', async () => {
  const { app, db, proposeAll } = await startAgents();
  const { gate } = app.workspace;
  const [{ id }] = await Promise.all(proposeAll(['make'], HOST_RUN));
  const commits = db.commits;
  const claims = [0, 1].map(() => gate.commitInGroup(id, () => gate.claimAction(id)));
  expect(await getResultCodes(claims)).toEqual(['accepted', 'already_claimed']);
  expect(db.commits - commits).toBe(1);
});

test('a callback that throws after the commit fails its own job, which does not run again', async () => {
  const { db } = await startAgents();
  db.exec('CREATE TABLE t (n)');
  const jobs = [1, 2].map((n) =>
    db.commitInGroup(() => {
      db.run('INSERT INTO t VALUES (?)', n);
      if (n === 1) db.afterCommit(throwDiskFull);
    }),
  );
  expect(await getResultCodes(jobs)).toEqual(['storage_failed', 'accepted']);
  expect(db.all('SELECT n FROM t').map(({ n }) => n)).toEqual([1, 2]);
});
