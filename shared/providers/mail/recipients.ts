type Addressed = Readonly<Record<'to' | 'cc' | 'bcc', readonly string[]>>;

/** The envelope: everyone who gets the message. Apart from the schemas, so that the window need not load them. */
export function listEnvelopeRecipients(payload: Addressed): string[] {
  return [...payload.to, ...payload.cc, ...payload.bcc];
}
