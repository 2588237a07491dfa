/** RFC 3161: an authority's signed statement that some bytes existed at a time. Only their hash is sent to it. */
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { Integer } from 'asn1js';
import {
  ExtKeyUsage,
  id_ExtKeyUsage,
  MessageImprint,
  PKIStatus,
  SignedData,
  TimeStampReq,
  TimeStampResp,
  TSTInfo,
} from 'pkijs';
import readBody from 'raw-body';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { fetchOutbound } from '../network/fetch.ts';

const TIMEOUT_MS = 15_000;
const MAX_RESPONSE_BYTES = 256 * 1024;
const TIME_STAMPING_USAGE = '1.3.6.1.5.5.7.3.8';

export interface Timestamp {
  /** The DER `TimeStampResp`, as `openssl ts -verify -in` reads it. */
  readonly response: Uint8Array;
  readonly time: string;
}

/**
 * The reply is checked to answer this request, and to be signed by the time-stamping certificate that it carries.
 * Whether that certificate deserves trust is for an auditor to say, with their own list of authorities.
 */
export async function requestTimestamp(url: string, text: string, signal: AbortSignal): Promise<Timestamp> {
  const data = new TextEncoder().encode(text).buffer;
  const request = new TimeStampReq({
    version: 1,
    messageImprint: await MessageImprint.create('SHA-256', data),
    // DER allows no leading zero, and a high first bit would make the number negative.
    nonce: new Integer({ valueHex: Uint8Array.of(1, ...randomBytes(15)) }),
    certReq: true,
  });
  try {
    const response = await postQuery(url, request.toSchema().toBER(), signal);
    return { response, time: await checkReply(response, request, data) };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new Refusal(
      'timestamp_failed',
      `${new URL(url).host} gave no usable timestamp: ${getErrorMessage(cause)}`,
    );
  }
}

async function postQuery(
  url: string,
  body: ArrayBuffer,
  signal: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  const reply = await fetchOutbound(url, {
    method: 'POST',
    headers: { 'content-type': 'application/timestamp-query' },
    body,
    redirect: 'error',
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  if (!reply.ok || !reply.body) throw new Error(`it answered with status ${reply.status}`);
  return new Uint8Array(await readBody(Readable.from(reply.body), { limit: MAX_RESPONSE_BYTES }));
}

function parseToken(response: Uint8Array<ArrayBuffer>): SignedData {
  let reply: TimeStampResp;
  try {
    reply = TimeStampResp.fromBER(response);
  } catch {
    throw new Error('its answer is not an RFC 3161 reply');
  }
  const { status } = reply.status;
  if (!reply.timeStampToken || status > PKIStatus.grantedWithMods) throw new Error('it declined the request');
  return new SignedData({ schema: reply.timeStampToken.content as unknown });
}

async function checkReply(
  response: Uint8Array<ArrayBuffer>,
  request: TimeStampReq,
  data: ArrayBuffer,
): Promise<string> {
  const token = parseToken(response);
  const info = TSTInfo.fromBER(token.encapContentInfo.eContent?.getValue() ?? new ArrayBuffer(0));
  if (!info.nonce?.isEqual(request.nonce as Integer) || !(await info.verify({ data }))) {
    throw new Error('its reply answers another request');
  }
  const { signatureVerified, signerCertificate } = await token.verify({
    signer: 0,
    data,
    extendedMode: true,
  });
  if (!signatureVerified) throw new Error('the signature on its reply is wrong');
  const usage: unknown = signerCertificate?.extensions?.find(
    ({ extnID }) => extnID === id_ExtKeyUsage,
  )?.parsedValue;
  if (!(usage instanceof ExtKeyUsage && usage.keyPurposes.includes(TIME_STAMPING_USAGE))) {
    throw new Error('its certificate is not for time stamping');
  }
  return info.genTime.toISOString();
}
