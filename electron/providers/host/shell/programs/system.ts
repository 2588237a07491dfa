/** Programs that reach the network, or that change the machine. */
import type { RiskCode } from '../../../../../shared/providers/host/analysis.ts';
import { ParsedArguments } from '../options.ts';
import type { PartBuilder } from '../part.ts';
import { checkArguments, checkOperationNames, findRemoteHost, isOperationName } from './arguments.ts';
import type { NameTable, ProgramHandler } from './handler.ts';

function createRiskHandler(code: RiskCode, effect: string): ProgramHandler {
  return (part) => {
    if (code !== 'outward' || !part.args.some(findRemoteHost)) part.addRisk(code, effect);
    checkOperationNames(
      part,
      part.args.filter((argument) => /^(?:rm|rb|delete|destroy|terminate|drop|prune)\b/.test(argument)),
    );
    checkArguments(part, part.args);
    // It always asks, so the reasons for doubt add nothing.
    if (part.risks.length > 0) part.unresolved = undefined;
  };
}

const analyseNetworkClient = createRiskHandler('outward', 'connect to another machine');

function analyseCurl(part: PartBuilder): 'unwrapped' | void {
  const parsed = new ParsedArguments(part.args, '-m --max-time');
  const isLocalGet =
    parsed.hasOnlyOptions('-s -S -f -i -I -v -m --silent --fail --head --max-time') &&
    parsed.operands.every((url) =>
      /^(?:https?:\/\/)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:\/[\w/.?=&%-]*)?$/.test(url),
    );
  if (!isLocalGet) return analyseNetworkClient(part);
  checkOperationNames(
    part,
    parsed.operands.flatMap((url) => url.split('/')),
  );
}

/** A client of a service. A prefix rule may cover only the operations that `queryPattern` matches. */
function createServiceClient(queryPattern: RegExp, code: RiskCode, effect: string): ProgramHandler {
  return (part) => {
    const query = queryPattern.exec(part.args.join(' '))?.[0];
    const changesServer = part.args.some((argument) =>
      /^(?:-H|--host|--hostname|--context|--web|-w)\b|^(?:--repo=|-R)?[\w-]+\.[\w.-]+\/.+\//.test(argument),
    );
    if (!query || changesServer) return createRiskHandler(code, effect)(part);
    part.classifyAs(undefined, 1 + query.split(' ').length);
    checkArguments(
      part,
      part.args.filter((argument) => !isOperationName(argument)),
    );
  };
}

export const SYSTEM_PROGRAMS: NameTable<ProgramHandler> = {
  curl: analyseCurl,
  [`wget http https xh aria2c nc ncat netcat socat telnet ssh sshpass scp sftp ftp lftp mosh rclone ping dig nslookup host
    whois nmap traceroute ngrok cloudflared lynx w3m svn hg hub autossh ssh-copy-id websocat grpcurl pipx nix lp lpr logger`]:
    analyseNetworkClient,
  'mail mailx sendmail mutt msmtp swaks': createRiskHandler('outward', 'send email'),
  [`aws gcloud gsutil bq az kubectl oc helm terraform tofu terragrunt pulumi cdk sam serverless sls ansible ansible-playbook
    vercel netlify fly flyctl heroku wrangler firebase supabase railway doctl s3cmd stripe twine gem eas fastlane`]:
    createRiskHandler('outward', 'act on a remote service with your credentials'),
  [`psql mysql mariadb mongo mongosh mongodump mongorestore redis-cli pg_dump pg_restore mysqldump mysqladmin dropdb dropuser
    createdb sqlcmd`]: createRiskHandler('outward', 'act on a database server'),
  'gh glab': createServiceClient(
    /^(?:(?:pr|mr|issue|run|release|repo|workflow) (?:view|list|diff|checks|status))(?= |$)/,
    'outward',
    'act on a remote repository with your credentials',
  ),
  'docker podman nerdctl docker-compose': createServiceClient(
    /^(?:compose )?(?:ps|images|logs|version)(?= |$)/,
    'privileged',
    'control containers, which can reach any file and the network',
  ),
  'open xdg-open start pbcopy xclip': createRiskHandler('outward', 'hand data to another application'),
  'dd mkfs mke2fs fdisk sfdisk parted wipefs blkdiscard diskutil': createRiskHandler(
    'destructive',
    'overwrite a file or a disk',
  ),
  'kill pkill killall fuser': createRiskHandler('destructive', 'end running processes'),
  'shutdown reboot halt poweroff': createRiskHandler('destructive', 'shut down or restart this machine'),
  [`su sudoedit init chown chgrp chattr setfacl setcap chroot nsenter unshare mount umount systemctl service sysctl modprobe iptables nft
    ufw useradd userdel usermod passwd visudo apt apt-get dpkg dnf yum pacman apk snap brew port defaults csrutil spctl`]:
    createRiskHandler('privileged', "change this machine's software, users or permissions"),
  'crontab at batch launchctl systemd-run schtasks direnv husky lefthook': createRiskHandler(
    'runs_later',
    'set up code to run later',
  ),
  [`security secret-tool pass op bw vault gpg sops age keyring ssh-add ssh-keygen keyctl doppler pbpaste history openssl getent
    dotenv dotenvx`]: createRiskHandler('secret_file', 'handle stored secrets'),
  'claude codex gemini opencode aider copilot cursor-agent': createRiskHandler(
    'outward',
    'start another agent, which can act and send files to its provider',
  ),
  'countersign countersign-app': createRiskHandler('countersign_workspace', 'use Countersign itself'),
  [`cd pushd popd alias unalias shopt setopt unsetopt enable hash declare typeset local readonly let mapfile readarray getopts
    export read set unset shift return umask ulimit bind complete compgen fc autoload zmodload emulate repeat nocorrect`]:
    (part) => part.markUnresolved('it changes how the shell runs later commands'),
};
