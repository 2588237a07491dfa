import type { MailOAuthClient, MailServer } from '../../../shared/providers/mail/settings.ts';

export interface Preset {
  readonly label: string;
  readonly smtp: MailServer;
  readonly imap: MailServer;
  readonly save_sent: boolean;
  /** Tells the user where to obtain the password. Absent if the provider accepts none. */
  readonly hint?: string;
  /** Set if the provider has a browser sign-in. */
  readonly service?: MailOAuthClient['service'];
  /** Set where the login can differ from the address, which adds a field for it. */
  readonly usernameHint?: string;
}

const createTlsServer = (host: string, port: number): MailServer => ({ host, port, security: 'tls' });

export const OTHER: Preset = {
  label: 'Another provider',
  smtp: createTlsServer('', 465),
  imap: createTlsServer('', 993),
  save_sent: true,
  hint: 'Use an app password if your provider has them.',
  service: 'custom',
  usernameHint: 'The login, if it is not the email address.',
};

export const PRESETS: readonly Preset[] = [
  {
    label: 'Gmail',
    smtp: createTlsServer('smtp.gmail.com', 465),
    imap: createTlsServer('imap.gmail.com', 993),
    save_sent: false,
    hint: 'An app password, from myaccount.google.com/apppasswords. It needs two-step verification.',
    service: 'google',
  },
  {
    label: 'Microsoft',
    smtp: { host: 'smtp.office365.com', port: 587, security: 'starttls' },
    imap: createTlsServer('outlook.office365.com', 993),
    save_sent: false,
    service: 'microsoft',
  },
  {
    label: 'Fastmail',
    smtp: createTlsServer('smtp.fastmail.com', 465),
    imap: createTlsServer('imap.fastmail.com', 993),
    save_sent: true,
    hint: 'An app password with access to mail, from Settings, Privacy & Security.',
    usernameHint: 'The address that you log in to Fastmail with, if it is another one.',
  },
  {
    label: 'iCloud',
    smtp: { host: 'smtp.mail.me.com', port: 587, security: 'starttls' },
    imap: createTlsServer('imap.mail.me.com', 993),
    save_sent: true,
    hint: 'An app-specific password, from account.apple.com, Sign-In and Security.',
    usernameHint: 'With a custom domain, enter the icloud.com address of your Apple Account.',
  },
  OTHER,
];
