/** The input fields and metadata that several GitHub capabilities share. */
import { z } from 'zod';
import { accountInputSchema } from '../../accounts/account.ts';

/** Every input has these. */
export const target = {
  repository: z
    .string()
    .regex(/^[\w-]{1,100}\/(?!\.\.?$)[\w.-]{1,100}$/, 'Expected owner/name')
    .describe('owner/name'),
  account: accountInputSchema,
};
export const path = z
  .string()
  .min(1)
  .max(1024)
  .describe('From the root of the repository, such as docs/guide.md');
export const ref = z.string().min(1).max(255);
export const pullNumber = z.int().min(1).describe('The number of the pull request');
export const commitSha = z.string().regex(/^[0-9a-fA-F]{40}$/, 'Expected a full commit SHA of 40 hex digits');
export const title = z
  .string()
  .max(256)
  .regex(/^[^\r\n]*$/, 'Expected one line')
  .regex(/\S/, 'Expected a title');
/** GitHub allows 65,536 characters, which must also hold the marker. */
export const markdown = z.string().max(65_000);
export const commentBody = markdown.regex(/\S/, 'Expected text').describe('In Markdown');

export const listFilter = {
  state: z.enum(['open', 'closed', 'all']).optional().describe('open when left out'),
  page: z.int().min(1).max(1000).optional().describe('The next_page of the previous answer'),
};

export const READ = {
  effect: 'read',
  approval: 'allow',
  risk_class: 'read_only',
  external_side_effects: 'none',
} as const;
export const WRITE = { effect: 'write', approval: 'ask', risk_class: 'external_consequence' } as const;
