import { WEB_LIMITS } from '../../../shared/providers/web/capabilities.ts';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import type { Effect } from '../provider.ts';
import { fetchPage, type FetchOptions } from './fetch-page.ts';

export async function readWebPage(url: URL, fetchOptions: FetchOptions): Promise<Effect> {
  try {
    const page = await fetchPage(url, fetchOptions);
    const { extractPageText } = await import('./page-text.ts');
    const output = await extractPageText(page, fetchOptions.signal);
    const result = {
      summary: `Read ${page.bytes.length} bytes from ${page.url.host}.`,
      url: page.url.href,
      status: page.status,
      content_type: page.type.essence,
      bytes: page.bytes.length,
      content_digest: digestBytes(page.bytes),
      text_digest: digestBytes(output.text),
    };
    return { kind: 'confirmed', signal: 'page_read', result, output };
  } catch (error) {
    if (error instanceof Refusal) return { kind: 'no_effect', code: error.code, message: error.message };
    if (fetchOptions.signal.aborted)
      return {
        kind: 'no_effect',
        code: 'timeout',
        message: `${url.host} did not send the page within ${WEB_LIMITS.seconds} seconds.`,
      };
    return {
      kind: 'no_effect',
      code: 'fetch_failed',
      message: `The page could not be fetched: ${getErrorMessage(error)}.`,
    };
  }
}
