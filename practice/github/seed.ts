import type { FileContent } from './git.ts';

export const INVOICE_SOURCE = `import type { Customer } from './customer.ts';

export interface Line {
  description: string;
  quantity: number;
  unitCents: number;
}

export interface Invoice {
  number: string;
  customer: Customer;
  issued: Date;
  lines: Line[];
}

const PAYMENT_DAYS = 30;

/** The sum of the lines, before tax. */
export function subtotal(invoice: Invoice): number {
  return invoice.lines.reduce((sum, line) => sum + line.quantity * line.unitCents, 0);
}

export function tax(invoice: Invoice): number {
  return Math.floor(subtotal(invoice) * invoice.customer.taxRate);
}

export function total(invoice: Invoice): number {
  return subtotal(invoice) + tax(invoice);
}

export function dueDate(invoice: Invoice): Date {
  const due = new Date(invoice.issued);
  due.setDate(due.getDate() + PAYMENT_DAYS);
  return due;
}

export function isOverdue(invoice: Invoice, today: Date): boolean {
  return today > dueDate(invoice);
}
`;

export const CUSTOMER_SOURCE = `export interface Customer {
  name: string;
  email: string;
  taxRate: number;
}
`;

/** The first commit on `main`. */
export const SEED: Readonly<Record<string, FileContent>> = {
  'README.md':
    '# Ledger\n\nA small invoicing library. This repository exists only in your practice workspace.\n',
  'docs/invoices.md':
    '# Invoices\n\nAmounts are whole cents. An invoice is due 30 days after it is issued.\n',
  'src/customer.ts': CUSTOMER_SOURCE,
  'src/invoice.ts': INVOICE_SOURCE,
  'scripts/publish.sh': { content: '#!/bin/sh\nset -e\nnpm test\nnpm publish\n', mode: '100755' },
  '.github/workflows/test.yml': `name: Test
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm test
`,
};
