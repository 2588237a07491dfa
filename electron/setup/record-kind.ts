/** The kind of the set-up records. It has its own module so that launch can check for one without loading the parsers. */
export const SETUP_RECORD_KIND = 'agent-setup';
