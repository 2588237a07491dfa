import type { ServerContext } from '@modelcontextprotocol/server';
import type { ProgressUpdate } from '../../shared/actions/proposal.ts';

const MIN_INCREMENT = 0.001;

/** Merges the heartbeats of a wait and an upstream server's progress into one increasing sequence, as the protocol requires. */
export class ProgressReporter {
  readonly #request: ServerContext['mcpReq'];
  #last: ProgressUpdate | undefined;
  /** Added to the upstream values. Undefined until the first one arrives. */
  #offset: number | undefined;

  constructor(request: ServerContext['mcpReq']) {
    this.#request = request;
  }

  /** After the upstream server has reported, this repeats its last report. */
  sendHeartbeat(heartbeat: ProgressUpdate): Promise<void> {
    return this.#sendProgress(this.#offset !== undefined && this.#last ? this.#last : heartbeat);
  }

  relayProgress({ progress, total, message }: ProgressUpdate): Promise<void> {
    const offset = (this.#offset ??= this.#last?.progress ?? 0);
    return this.#sendProgress({ progress: progress + offset, total: total && total + offset, message });
  }

  async #sendProgress(update: ProgressUpdate): Promise<void> {
    const progressToken = this.#request._meta?.progressToken;
    if (progressToken === undefined) return;
    const lastProgress = this.#last?.progress ?? -Infinity;
    this.#last =
      update.progress > lastProgress ? update : { ...update, progress: lastProgress + MIN_INCREMENT };
    await this.#request.notify({
      method: 'notifications/progress',
      params: { progressToken, ...this.#last },
    });
  }
}
