/** The effect that both examples guard: each refund is one line in a file, so a repeat is plain to see. */
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
// In a project of your own: import { connect, guard } from 'countersign';
import { connect, guard } from '../dist/library/index.js';

export const { values: flags } = parseArgs({
  options: {
    dir: { type: 'string', default: join(import.meta.dirname, 'state') },
    /** Rely on the framework's own approval alone. */
    unguarded: { type: 'boolean', default: false },
    crash: { type: 'boolean', default: false },
  },
});

mkdirSync(flags.dir, { recursive: true });
const ledgerPath = join(flags.dir, 'refunds.log');

export function issueRefund({ order, cents }) {
  appendFileSync(ledgerPath, `${order} ${cents}\n`, { flush: true });
  return `Refunded ${cents} cents on order ${order}.`;
}

/** Declare the class `billing.refund` in Countersign first, under Connections. */
export const guardedRefund = guard(connect(), 'billing.refund', issueRefund);

export function printCount() {
  const count = existsSync(ledgerPath) ? readFileSync(ledgerPath, 'utf8').split('\n').length - 1 : 0;
  console.log(`Refunds made: ${count}`);
}
