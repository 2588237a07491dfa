import { isLoopbackHost } from '../../../shared/loopback.ts';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';

/** No escape or dot segment, so that the server cannot read the path as another repository than the grant does. */
const REPOSITORY_PATH = /^(?:\/(?!\.+(?:\/|$))[\w.~-]+)+$/;

function parseSecureUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopbackHost(url.hostname))) {
    throw new GitRefusal(
      'invalid_remote',
      'Give an https URL, such as https://git.example.com/team/app.git. Plain http works only on this computer.',
    );
  }
  if (url.password)
    throw new GitRefusal(
      'invalid_remote',
      'The URL contains a password. Remove it: Countersign adds its own.',
    );
  return url;
}

/** The origin of a git host, from its address as a person would paste it. */
export function parseHostOrigin(address: string): string {
  return parseSecureUrl(address.includes('://') ? address : `https://${address}`).origin;
}

/** Drops a user name and trailing slashes. */
export function parseRemoteUrl(text: string): URL {
  const { origin, pathname, search, hash } = parseSecureUrl(text);
  const path = pathname.replace(/(?<!\/)\/+$/, '');
  if (search || hash || !REPOSITORY_PATH.test(path)) {
    throw new GitRefusal(
      'invalid_remote',
      'The path of the URL must name a repository with letters, digits and "._~-" only, and have no query.',
    );
  }
  return new URL(path, origin);
}

/** A GitHub owner has no dot or colon, and a host always has one here, so the two forms cannot collide. */
export function getRepositoryName({ host, pathname, protocol }: URL, isGitHub: boolean): string {
  const path = pathname.slice(1).replace(/\/?\.git$/i, '');
  if (!isGitHub) return `${/[.:]/.test(host) ? host : `${host}:${protocol === 'https:' ? 443 : 80}`}/${path}`;
  if (/^[\w-]+\/[\w.-]+$/.test(path)) return path;
  throw new GitRefusal('invalid_remote', `The path of a GitHub repository is /OWNER/NAME, not ${pathname}.`);
}
