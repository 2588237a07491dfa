/** The real `git http-backend` behind a minimal CGI server on loopback, with Basic authentication and faults. */
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';

export const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: 'Author',
  GIT_AUTHOR_EMAIL: 'author@example.com',
  GIT_COMMITTER_NAME: 'Author',
  GIT_COMMITTER_EMAIL: 'author@example.com',
};

export function runGit(cwd: string, args: readonly string[], input?: string | Uint8Array): string {
  return execFileSync('git', args, { cwd, input, env: GIT_ENVIRONMENT, stdio: 'pipe', maxBuffer: 2 ** 28 })
    .toString()
    .trim();
}

/** A server's repository, seen on its disk. `hookSuffix` follows a hook's name in the path of its script. */
export function openBareRepository(directory: string, origin: string, path: string, hookSuffix = '') {
  return {
    directory,
    name: `${new URL(origin).host}/${path}`,
    url: `${origin}/${path}.git`,
    listRefs: () => runGit(directory, ['for-each-ref', '--format=%(refname) %(objectname)']),
    readRef: (ref: string) => runGit(directory, ['for-each-ref', '--format=%(objectname)', ref]) || null,
    writeHook(name: string, script: string) {
      const file = join(directory, 'hooks', name + hookSuffix);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
  };
}

/** Serves the bare repositories under `root`. */
export async function startHttpBackend(root: string) {
  const credential = { username: 'deploy', token: `token-${randomUUID()}` };
  const authorization = `Basic ${btoa(`${credential.username}:${credential.token}`)}`;
  const state = {
    /** `METHOD /path?query` of each authenticated request. */
    requests: [] as string[],
    /** Ignores the client's request for protocol version 2. */
    isVersion0: false,
    /** Answers every request with a redirect to this origin. */
    redirectOrigin: null as string | null,
    /** Applies once, to the next request that contains `match`. */
    fault: null as { match: string; kind: 'lose_reply' | 'lose_request' } | null,
  };

  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const { headers, method, url = '' } = request;
    if (headers.authorization !== authorization)
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    state.requests.push(`${method} ${url}`);
    if (state.redirectOrigin)
      return void response.writeHead(302, { location: state.redirectOrigin + url }).end();
    const fault = state.fault && url.includes(state.fault.match) ? state.fault.kind : null;
    if (fault) state.fault = null;
    if (fault === 'lose_request') return void request.resume().on('end', () => response.destroy());

    const [path, query = ''] = url.split('?');
    const child = spawn('git', ['http-backend'], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: {
        ...GIT_ENVIRONMENT,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        REMOTE_USER: credential.username,
        REQUEST_METHOD: method,
        PATH_INFO: path,
        QUERY_STRING: query,
        CONTENT_TYPE: headers['content-type'],
        HTTP_CONTENT_ENCODING: headers['content-encoding'],
        GIT_PROTOCOL: state.isVersion0 ? undefined : headers['git-protocol']?.toString(),
      },
    });
    request.on('close', () => child.stdin.end()).pipe(child.stdin.on('error', () => {}));
    if (fault === 'lose_reply') return void child.stdout.resume().on('end', () => response.destroy());
    let head = Buffer.alloc(0);
    child.stdout.on('data', function readHead(chunk: Buffer) {
      head = Buffer.concat([head, chunk]);
      const end = head.indexOf('\r\n\r\n');
      if (end < 0) return;
      const lines = head.toString('latin1', 0, end).split('\r\n');
      const { Status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.split(': ')));
      response.writeHead(Number.parseInt(Status), fields).write(head.subarray(end + 4));
      child.stdout.off('data', readHead).pipe(response);
      response.on('close', () => child.stdout.resume());
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as { port: number }).port}`;

  return Object.assign(state, {
    /** For `hosts.connectHost`. */
    settings: { server: `http://${host}`, ...credential },
    countPushes: () => state.requests.filter((line) => line.endsWith('/git-receive-pack')).length,
    createRepository(path: string) {
      const directory = join(root, `${path}.git`);
      mkdirSync(directory, { recursive: true });
      runGit(directory, ['init', '--bare', '--quiet', '--template=', '--initial-branch=main']);
      return openBareRepository(directory, `http://${host}`, path);
    },
    close: () => void server.close().closeAllConnections(),
  });
}
