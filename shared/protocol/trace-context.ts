import { generateRandomHex } from './ids.ts';

/** W3C Trace Context: version, trace id, parent id and flags. Versions after 00 may append fields. */
const TRACEPARENT = /^(?!ff)([0-9a-f]{2})-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}(-.*)?$/;

export type Trace = { readonly trace_id: string; readonly enqueue_span_id: string };

export function generateSpanId(): string {
  return generateRandomHex(8);
}

/** Joins the caller's trace, under the span that made the call. Without a valid header a new trace starts. */
export function createTraceContext(traceparent: string | undefined): Trace {
  const [, version, traceId, parentId, extraFields] = TRACEPARENT.exec(traceparent?.trim() ?? '') ?? [];
  if (traceId && parentId && !(version === '00' && extraFields)) {
    return { trace_id: traceId, enqueue_span_id: parentId };
  }
  return { trace_id: generateRandomHex(16), enqueue_span_id: generateSpanId() };
}
