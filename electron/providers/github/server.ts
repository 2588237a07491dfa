import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { isLoopbackHost } from '../../../shared/loopback.ts';
import { GITHUB_ORIGIN } from '../../accounts/github-server.ts';

export { getApiBaseUrl } from '../../accounts/github-server.ts';

/** The web origin of a server, from its address as a person would paste it. */
export function parseServerOrigin(address: string): string {
  const url = URL.parse(address.includes('://') ? address : `https://${address}`);
  if (!url || url.username || url.password || !(url.protocol === 'https:' || isLoopbackOrigin(url.origin))) {
    throw new GitHubRefusal(
      'invalid_server',
      'Give the https address of the server, such as https://github.com or https://github.example.com.',
    );
  }
  if (/^(?:www|api)\.github\.com$/.test(url.host)) return GITHUB_ORIGIN;
  return url.origin.replace(/\/\/api\.(?=[^.]+\.ghe\.com$)/, '//');
}

export function isLoopbackOrigin(origin: string): boolean {
  return origin.startsWith('http://') && isLoopbackHost(new URL(origin).hostname);
}
