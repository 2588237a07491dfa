import { parentPort, workerData } from 'node:worker_threads';
import { compile } from 'zod';
import { createVerifier } from '../../shared/crypto/sodium.ts';
import type { CheckerSetup } from '../../shared/verify/check-result.ts';
import { createChecker } from '../../shared/verify/checker.ts';

// Messages wait in the port until there is a listener.
void createChecker(workerData as CheckerSetup, { createVerifier, compile }).then((check) =>
  parentPort?.on('message', (text: string) => parentPort?.postMessage(check(text))),
);
