import type { Proposal } from '../../shared/actions/proposal.ts';
import type { PracticeGitHub } from './index.ts';
import { CUSTOMER_SOURCE, INVOICE_SOURCE } from './seed.ts';

/** Sets up a branch, an issue and a reviewed pull request, once, and returns a write and a merge to propose. */
export function createGitHubSamples(github: PracticeGitHub): Proposal[] {
  const { repository } = github;
  const head = 'fix/tax-rounding';
  if (github.git.getHead(head) === null) {
    const sha = github.git.commitFiles(
      head,
      {
        'src/invoice.ts': INVOICE_SOURCE.replace('Math.floor', 'Math.round'),
        'docs/tax.md': '# Tax\n\nTax is worked out on the subtotal and rounded to the nearest cent.\n',
      },
      'Round tax to the nearest cent',
    );
    const number = github.openPull({ head, base: 'main', title: 'Round tax to the nearest cent' });
    github.addReview(number, 'sample-reviewer', 'APPROVED');
    github.setCheck(sha, 'test', 'success');
    github.setCheck(sha, 'lint', 'success');
    github.git.commitFiles('payment-terms', {
      'docs/terms.md': '# Payment terms\n\nEach customer may have their own.\n',
    });
  }
  if (github.state.issues.length === 0) {
    github.state.reviewer = 'sample-reviewer';
    const number = github.openIssue({
      title: 'Invoices with 45-day terms are marked overdue',
      body: '`isOverdue` always counts **30 days**, whatever the customer has agreed.',
      labels: ['bug'],
    });
    github.addComment(number, 'sample-reviewer', 'The terms could be a field of `Customer`.');
  }
  const invoice = INVOICE_SOURCE.replace('const PAYMENT_DAYS', 'const DEFAULT_PAYMENT_DAYS').replace(
    '  due.setDate(due.getDate() + PAYMENT_DAYS);',
    '  const days = invoice.customer.paymentDays ?? DEFAULT_PAYMENT_DAYS;\n  due.setDate(due.getDate() + days);',
  );
  const customer = CUSTOMER_SOURCE.replace(
    '}',
    '  /** Overrides the usual 30 days. */\n  paymentDays?: number;\n}',
  );
  return [
    {
      capability: 'github.content.write',
      reason:
        'Some customers have agreed 45-day terms, and their invoices are being marked overdue too early.',
      input: {
        repository,
        branch: 'payment-terms',
        message: 'Let each customer have their own payment terms',
        files: [
          { path: 'src/invoice.ts', content: invoice },
          { path: 'src/customer.ts', content: customer },
        ],
      },
    },
    {
      capability: 'github.pull_request.merge',
      reason: 'It has been reviewed and its checks have passed.',
      input: {
        repository,
        number: github.pulls.find((pull) => pull.head === head)?.number,
        expected_head_sha: github.git.getHead(head),
      },
    },
  ];
}
