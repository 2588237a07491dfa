import { defineRefusalClass } from '../../refusal.ts';

export const MailRefusal = defineRefusalClass('Mail', {
  password_needed: [400, 'The user name or a server changed, so the password must be entered again.'],
  sign_in_mail: [403, 'Mail with a sign-in code or reset link cannot be forwarded or quoted.'],
  mailbox_not_found: [404, 'The account has no such mailbox within the agent’s grant.'],
  message_not_found: [404, 'The account has no such message within the agent’s grant.'],
  imap_not_connected: [409, 'The mail account has no IMAP server.'],
  address_not_supported: [422, 'An address is not ASCII, and the SMTP server lacks SMTPUTF8.'],
  connection_failed: [422, 'The mail account’s connection test failed.'],
  imap_failed: [422, 'The IMAP server could not be reached, or returned an error.'],
  no_folder: [422, 'The account has no Drafts or Sent mailbox.'],
  smtp_failed: [422, 'The SMTP server could not be reached, or rejected the login.'],
  tls_required: [422, 'A server that is not on this computer needs TLS or STARTTLS.'],
  wrong_sender: [422, 'The sender is not an address of the connected account.'],
});
