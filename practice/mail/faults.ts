/** Injected faults. Each applies until it is reset. */
export interface MailFaults {
  /** Stores the message or draft, and answers only after `releaseReplies()`. */
  holdReply: boolean;
  /** `before_body` stores nothing. `after_body` stores the message or draft, and never answers. `fetch` ends a read. */
  drop: 'before_body' | 'after_body' | 'fetch' | null;
  /** Addresses that get a 550. */
  refuseRecipients: string[];
  /** Reads the message or draft, then refuses it. */
  refuseMessage: boolean;
  /** A string is the text of the refusal, which for SMTP begins with its reply code. */
  refuseLogin: boolean | string;
  /** What IMAP does with a header search: answers NO, or finds no message, or finds every message. */
  headerSearch: 'refuse' | 'match_none' | 'match_all' | null;
  /** Advertised as SMTP's SIZE and IMAP's APPENDLIMIT. */
  maxMessageBytes: number | null;
  hideSmtpUtf8: boolean;
}

export function createDefaultFaults(): MailFaults {
  return {
    holdReply: false,
    drop: null,
    refuseRecipients: [],
    refuseMessage: false,
    refuseLogin: false,
    headerSearch: null,
    maxMessageBytes: null,
    hideSmtpUtf8: false,
  };
}

/** What the two servers share. */
export interface Behaviour {
  readonly faults: MailFaults;
  readonly acceptsPassword: (password: string | null | undefined) => boolean;
  /** Answers a stored message now, later or never, as the faults say. */
  readonly dispatchReply: (reply: () => void, closeConnection: () => void) => void;
}
