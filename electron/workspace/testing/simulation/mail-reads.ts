/** Reads of mail, with their production schema, descriptor and allow rule. */
import { messageRead } from '../../../../shared/providers/mail/reading.ts';
import { ALLOW_READ_RULE } from '../../../providers/mail/reading/providers.ts';

export const MAIL_READ = messageRead.id;
const SIGN_IN_ID = '<code@bank.example>';

/** `write` is the fake provider of a content write, whose service and credential this shares. */
export function createMailReadProvider(write) {
  return {
    ...write,
    capability: messageRead,
    getRepository: undefined,
    listRules: () => [ALLOW_READ_RULE],
    prepare({ message_id }, context) {
      const { payload } = write.prepare({ branch: message_id, files: [] }, context);
      const isSignInMail = message_id === SIGN_IN_ID;
      return { payload: { ...payload, is_sign_in_mail: isSignInMail, needs_click: isSignInMail } };
    },
  };
}

export function generateMailReadProposal(world) {
  return {
    capability: MAIL_READ,
    input: { message_id: world.pickRandom([SIGN_IN_ID, '<m@client.example>']) },
  };
}
