import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import type { mailChannels } from '../../../shared/providers/mail/channels.ts';
import type { ProviderModule } from '../module.ts';
import { createMail, type Mail } from './index.ts';

export const mailModule: ProviderModule<Mail, typeof mailChannels> = {
  order: 20,
  createSource: createMail,
  createHandlers: (getSource, { readBlob, chooseSavePath, openBrowser }) => ({
    'mail.accounts': () => getSource().listAccounts(),
    'mail.connect': (settings, signal) => getSource().connect(settings, signal),
    'mail.sign-in': (settings, signal) => getSource().signIn(settings, { openBrowser, signal }),
    'mail.discover': async ({ address }, signal) =>
      (await import('./discovery.ts')).discoverSettings(address, signal),
    'mail.disconnect': ({ account }) => getSource().disconnect(account),
    'mail.test': ({ account }, signal) => getSource().testConnection(account, signal),
    'mail.health': ({ account }) => getSource().getHealth(account),
    'mail.standings': ({ addresses }) => getSource().getRecipientHistories(addresses),
    'mail.inspect-html': async ({ html }) => (await import('./html/inspect.ts')).inspectHtml(html),
    'mail.save-attachment': async ({ digest, filename }) => {
      const bytes = readBlob(digest);
      // A reordering character could disguise the file's type on disk.
      const path = await chooseSavePath(markHiddenCharacters(basename(filename)));
      if (path) await writeFile(path, bytes);
      return path !== null;
    },
  }),
};
