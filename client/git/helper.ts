#!/usr/bin/env node
/**
 * `git-remote-countersign`, which git starts for a `countersign::URL` remote. It offers only `connect`, so git speaks
 * its native protocol and handles every option itself. See gitremote-helpers(7).
 *
 * It runs on the `node` that git finds in PATH, so it uses only the built-ins of `MIN_NODE_VERSION`.
 */
import { PacketReader } from '../../shared/providers/git/packets.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { serveFetch } from './fetch.ts';
import { servePush } from './push.ts';
import { openSession, printMessage, writeOutput } from './session.ts';

/** git's own code for a fatal error. */
const FATAL_EXIT_CODE = 128;
const MIN_NODE_VERSION = 18;
const TOKEN_ADVICE =
  'git has no valid Countersign token. Set COUNTERSIGN_TOKEN, or run `countersign git enable --token-file FILE` in the checkout. `countersign pair` gets a token.';

function describeError(error: unknown): string {
  if (!(error instanceof Refusal)) return getErrorMessage(error);
  return `${error.code === 'unauthorized' ? TOKEN_ADVICE : error.message} (${error.code})`;
}

async function runHelper(url: string | undefined): Promise<void> {
  if (url === undefined) throw new Error('git runs this program itself. Try: git clone countersign::URL');
  if (Number.parseInt(process.versions.node) < MIN_NODE_VERSION)
    throw new Error(
      `git-remote-countersign needs Node.js ${MIN_NODE_VERSION} or later, but ${process.execPath} is ${process.version}. Put a newer one first in PATH.`,
    );
  const input = new PacketReader(process.stdin);
  for (let command; (command = await input.readTextLine());) {
    if (command === 'capabilities') await writeOutput('connect\n\n');
    else if (command === 'connect git-upload-pack') return serveFetch(openSession(url, input));
    else if (command === 'connect git-receive-pack') return servePush(openSession(url, input));
    else throw new Error(`Only fetching and pushing are supported, not "${command}".`);
  }
}

// git has exited. A request that it made stays open in the app.
process.stdout.on('error', () => process.exit(FATAL_EXIT_CODE));

runHelper(process.argv[3]).then(
  () => process.exit(),
  (error: unknown) => {
    printMessage(describeError(error));
    process.exit(FATAL_EXIT_CODE);
  },
);
