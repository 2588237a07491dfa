/** Whether an action would send its content to another machine. It sets a flag's level, and authorises nothing. */
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import { hostCommand, hostFileEdit, hostToolCall } from '../../shared/providers/host/capabilities.ts';
import type { JsonObject } from '../../shared/json.ts';
import { isSecretFile } from '../../shared/secrets/files.ts';

const LOOPBACK = String.raw`(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-]|:[^\s/@]{0,256}@)`;
const REMOTE_URL = new RegExp(String.raw`:\/\/(?!(?:[^\s/]{0,300}@)?${LOOPBACK})\w`);
const LOOPBACK_ADDRESS = new RegExp(LOOPBACK);
const HTTP_CLIENT = /(?<![\w.-])(?:curl|wget|https?|xh|nc|ncat|socat|Invoke-(?:WebRequest|RestMethod))\s/;
const REMOTE_PROGRAM =
  /(?<![\w.-])(?:(?:ssh|sshpass|scp|sftp|ftp|telnet|mail|sendmail|gh|glab|aws|gcloud|gsutil|az|kubectl|rclone)\s|(?:docker|podman|npm) (?:login|push|publish)|git push|rsync [^\n;|&]{0,300}:)|\/dev\/tcp\//;
const REMOTE_HOST_FLAG = new RegExp(String.raw`\s(?:-h ?|--host[ =])(?!${LOOPBACK})\w`);

function isOutboundCommand(command: string): boolean {
  if (REMOTE_URL.test(command) || REMOTE_PROGRAM.test(command) || REMOTE_HOST_FLAG.test(command)) return true;
  return HTTP_CLIENT.test(command) && !LOOPBACK_ADDRESS.test(command);
}

export function isOutbound(capability: CapabilityInfo, payload: JsonObject): boolean {
  switch (capability.id) {
    case hostFileEdit.id:
      return false;
    case hostCommand.id:
      return isOutboundCommand(payload['command'] as string);
    case hostToolCall.id: {
      const { tool, arguments: toolArguments } = payload as { tool: string; arguments: JsonObject };
      return (
        /^mcp_|web|fetch/i.test(tool) ||
        (!('file_path' in toolArguments) && REMOTE_URL.test(JSON.stringify(toolArguments)))
      );
    }
    default:
      return capability.effect !== 'local';
  }
}

/** A file that is piped, redirected, uploaded or copied, as opposed to one that a flag such as `ssh -i` names. */
const SENT_FILE =
  /(?:[@<] ?|(?:-T|--upload-file|--(?:post|body)-file)[ =])["']?([^\s"';|&)]+)|\b(?:cat|base64|tar|scp|rsync|(?:s3|gsutil|storage) cp|gist create) ([^\n;|&)]+)/g;

/** The file that `command` would send to another machine and that is secret by name, if there is one. */
export function findSentSecretFile(command: string): string | undefined {
  for (const [, path, operands = ''] of command.matchAll(SENT_FILE)) {
    const words = path ? [path] : operands.split(/[\s"']+/);
    const secretPath = words.find(
      (word, index) =>
        !/^-(?:i|-exclude)/.test(words[index - 1] ?? '') && !word.startsWith('-') && isSecretFile(word),
    );
    if (secretPath) return isOutboundCommand(command) ? secretPath : undefined;
  }
  return undefined;
}
