import { defineRefusalClass } from '../../refusal.ts';

export const WebRefusal = defineRefusalClass('Web', {
  invalid_url: [400, 'The URL or the host is invalid.'],
  private_address: [403, 'The host is on this computer or a private network, and is not allowed as such.'],
  http_error: [422, 'The server answered with an error status.'],
  not_text: [422, 'The response cannot be decoded as text.'],
  redirect_not_allowed: [422, 'The page redirects to a host that is not allowed.'],
  too_many_redirects: [422, 'The page redirects more often than the limit.'],
});
