/**
 * Halves the size of a custody event, at a small fraction of the time that deflate takes on so short a text.
 * Byte 0 stands for the next digest, a byte from 1 to 30 for a phrase, and byte 31 for a `prefix` that the caller
 * knows from elsewhere. Canonical JSON holds no such bytes.
 *
 *     digest count (1 byte) | digests (32 bytes each) | text
 */

/** Stored rows depend on these and on their order. */
const PHRASES = [
  '","data":{"',
  'agent_id":"agent-',
  '","capability":"',
  'host.command.run',
  '","input_hash":"',
  '","mission_id":',
  'record":"',
  'receipt":"',
  'decided_by":"',
  '","decision":"',
  '","outcome":"approved',
  'status":"',
  'awaiting_approval',
  'approved',
  'working',
  'completed',
  '"},"prev":"',
  '","seq":',
  ',"subject":"exec-',
  '","type":"action.',
  'proposed"}',
  'decided"}',
  'admitted"}',
];
const CODES = new Map(PHRASES.map((phrase, index) => [phrase, String.fromCharCode(index + 1)]));
const PREFIX_CODE = '\x1f';
const DIGEST_PREFIX = 'sha256:';
const DIGEST_BYTES = 32;
/** As the digest count, it marks a text that is stored verbatim. */
const VERBATIM = 255;

const PACKABLE = new RegExp(
  [`${DIGEST_PREFIX}[0-9a-f]{64}`, ...PHRASES.map((phrase) => phrase.replaceAll(/[{}.]/g, '\\$&'))].join('|'),
  'g',
);
// oxlint-disable-next-line no-control-regex -- control characters are the codes
const CODE = /[\0-\x1f]/g;

export function packEvent(text: string, prefix: string): Buffer {
  const digests: string[] = [];
  const shortened = text.startsWith(prefix) ? PREFIX_CODE + text.slice(prefix.length) : text;
  const packed = shortened.replaceAll(PACKABLE, (match) => {
    const code = CODES.get(match);
    if (code) return code;
    digests.push(match.slice(DIGEST_PREFIX.length));
    return '\0';
  });
  return text.search(CODE) >= 0 || digests.length >= VERBATIM
    ? Buffer.concat([Uint8Array.of(VERBATIM), Buffer.from(text)])
    : Buffer.concat([
        Uint8Array.of(digests.length),
        Buffer.from(digests.join(''), 'hex'),
        Buffer.from(packed),
      ]);
}

export function unpackEvent(bytes: Buffer, prefix: string): string {
  const digestCount = bytes.readUInt8();
  if (digestCount === VERBATIM) return bytes.toString('utf8', 1);
  let offset = 1;
  return bytes
    .toString('utf8', 1 + digestCount * DIGEST_BYTES)
    .replaceAll(
      CODE,
      (code) =>
        (code === PREFIX_CODE ? prefix : PHRASES[code.charCodeAt(0) - 1]) ??
        DIGEST_PREFIX + bytes.toString('hex', offset, (offset += DIGEST_BYTES)),
    );
}
