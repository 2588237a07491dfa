/** The prefix of a remote's URL up to the repository's path, and the HTTP origin that serves the same repositories. */
export function splitRemoteUrl(url: string): [prefix: string, origin: string] | undefined {
  const [httpPrefix, scheme, httpHost] = /^(https?:\/\/)(?:[^/@]*@)?([^/]+)\//.exec(url) ?? [];
  if (httpPrefix) return [httpPrefix, `${scheme}${httpHost}/`];
  const [sshPrefix, sshHost] =
    /^ssh:\/\/(?:[^/@]*@)?([^/:]+)(?::\d+)?\//.exec(url) ?? /^[\w.-]+@([\w.-]+):/.exec(url) ?? [];
  return sshPrefix ? [sshPrefix, `https://${sshHost}/`] : undefined;
}
