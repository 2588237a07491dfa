import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { writeFileSync } from 'atomically';
import { resolveBuiltFile } from '../client/built-file.ts';
import { connect } from '../client/client.ts';
import { readEndpoint } from '../client/endpoint.ts';
import { NOOP_SERVICE, type Service } from '../client/launch/service.ts';
import { requireSystemPackages } from '../client/launch/system-packages.ts';
import { OWNER_ONLY } from '../electron/keys/files.ts';
import { digestJson } from '../shared/protocol/digest.ts';
import { getErrorMessage, Refusal } from '../shared/refusal.ts';
import { githubSamples, startPracticeGitHub, type PracticeGitHub } from './github/index.ts';
import { hasKeychain, startKeychain } from './keychain.ts';
import { mailSamples, startPracticeMail, type PracticeMail } from './mail/index.ts';
import { createSampleMission } from './mission-samples.ts';
import type { Provisioning } from './provision.ts';
import { proposeSamplePush } from './push-sample.ts';

/** `practice.json`. */
export type PracticeInfo = {
  readonly socket: string;
  readonly token: string;
  readonly mail_dir: string;
  readonly github: { readonly repository: string; readonly git_dir: string; readonly remote_url: string };
};

/** A practice workspace that is ready for the app to open, with everything that it needs running. */
export interface Practice extends Service {
  readonly info: PracticeInfo;
  readonly mail: PracticeMail;
  readonly github: PracticeGitHub;
  /** Call once the app answers. Proposes the samples if the workspace is new, then writes `practice.json`. */
  announceReady(): Promise<void>;
}

/** What a later launch needs to resume. `wiring` is the digest of the connections that the workspace holds. */
type Progress = { readonly token?: string; readonly wiring?: string; readonly announced?: true };

/** A workspace stays with the keychain that it was made in. */
async function selectKeychain(
  directory: string,
  { token }: Progress,
  useOwnKeychain: boolean,
): Promise<Service> {
  const needsOwn = existsSync(directory) || (!token && (useOwnKeychain || !(await hasKeychain())));
  return needsOwn && process.platform === 'linux' ? startKeychain(directory) : NOOP_SERVICE;
}

async function runProvisioning(request: Provisioning, { env }: Service): Promise<string> {
  const running = promisify(execFile)(process.execPath, [resolveBuiltFile('practice/provision.js')], {
    env: { ...process.env, ...env },
  });
  running.child.stdin?.end(JSON.stringify(request));
  const { stdout } = await running.catch(({ stderr }: { stderr: string }) => {
    throw new Refusal('not_provisioned', stderr.trim());
  });
  return stdout.trim();
}

/** A launch after a crash proposes them again, and their idempotency keys prevent duplicates. */
async function proposeSamples(info: PracticeInfo, github: PracticeGitHub): Promise<void> {
  const agent = connect(info);
  for (const [index, sample] of [...mailSamples, ...githubSamples(github)].entries()) {
    await agent.propose({ ...sample, idempotency_key: `sample-${index + 1}` });
  }
  await proposeSamplePush(info, github);
  if ((await agent.missions()).length === 0)
    await agent.proposeMission(createSampleMission(github.repository));
}

/**
 * Makes or resumes the practice workspace in `home`. `ownKeychain` keeps a new one out of the user's keychain on Linux,
 * and `samples` gives it the sample rule and requests.
 */
export async function openPractice(
  home: string,
  { ownKeychain = false, samples = false } = {},
): Promise<Practice> {
  requireSystemPackages(['git']);
  const directory = join(home, 'practice');
  const infoFile = join(home, 'practice.json');
  const progressFile = join(directory, 'progress.json');
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  rmSync(infoFile, { force: true });
  const previousProgress = existsSync(progressFile)
    ? (JSON.parse(readFileSync(progressFile, 'utf8')) as Progress)
    : {};
  const writeJsonFile = (file: string, value: Progress | PracticeInfo): void =>
    writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`, OWNER_ONLY);

  const started: Pick<Service, 'close'>[] = [];
  const registerService = <Part extends Pick<Service, 'close'>>(part: Part): Part => (
    started.push(part),
    part
  );
  const close = async (): Promise<void> => void (await Promise.all(started.map((part) => part.close())));
  try {
    const keychain = registerService(
      await selectKeychain(join(directory, 'keychain'), previousProgress, ownKeychain),
    );
    const mail = registerService(await startPracticeMail({ dir: join(directory, 'mail') }));
    const github = registerService(await startPracticeGitHub({ dir: join(directory, 'github') }));

    const connections = { mail: mail.settings, github: github.settings };
    const connectionsDigest = digestJson(connections);
    const token =
      previousProgress.token && previousProgress.wiring === connectionsDigest
        ? previousProgress.token
        : await runProvisioning({ home, ...connections, token: previousProgress.token, samples }, keychain);
    writeJsonFile(progressFile, { ...previousProgress, token, wiring: connectionsDigest });

    const { repository, git_dir, remote_url } = github;
    const info = {
      // Outside the workspace, the app listens at a new path each time that it starts.
      get socket() {
        return readEndpoint(home).socket;
      },
      token,
      mail_dir: mail.mail_dir,
      github: { repository, git_dir, remote_url },
    };
    const announceReady: Practice['announceReady'] = async () => {
      if (samples && !previousProgress.announced) {
        await proposeSamples(info, github).catch((error: unknown) =>
          console.error(`Not every sample was proposed: ${getErrorMessage(error)}`),
        );
      }
      writeJsonFile(progressFile, { token, wiring: connectionsDigest, announced: true });
      writeJsonFile(infoFile, info);
    };
    return { env: keychain.env, info, mail, github, announceReady, close };
  } catch (error) {
    await close();
    throw error;
  }
}
