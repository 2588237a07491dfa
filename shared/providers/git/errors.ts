import { defineRefusalClass } from '../../refusal.ts';

export const GitRefusal = defineRefusalClass('Git', {
  invalid_remote: [400, 'The URL is not that of a repository on an HTTPS git host.'],
  invalid_push: [400, 'The push names a ref that cannot be pushed, or is malformed.'],
  invalid_objects: [422, 'The pushed objects are damaged, malformed or incomplete.'],
  remote_moved: [409, 'A remote ref is no longer where it was when the push was proposed.'],
  push_refused: [422, 'The git host refused the push.'],
  remote_denied: [403, 'The git host does not accept the credential, or has no such repository for it.'],
  remote_failed: [502, 'The git host cannot be reached, redirects, or does not answer as a git server.'],
  quarantine_lost: [410, 'The objects of the push are no longer in the quarantine.'],
  fetch_closed: [409, 'The action is not a fetch that completed in the last ten minutes.'],
  git_unavailable: [503, 'Countersign cannot run git.'],
});
