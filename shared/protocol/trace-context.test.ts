import { expect, test } from 'vitest';
import { createTraceContext } from './trace-context.ts';

const [TRACE, SPAN] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];

test.each([`00-${TRACE}-${SPAN}-01`, ` 00-${TRACE}-${SPAN}-ff `, `cc-${TRACE}-${SPAN}-00-later`])(
  'joins %s',
  (header) => {
    expect(createTraceContext(header)).toEqual({ trace_id: TRACE, enqueue_span_id: SPAN });
  },
);

test.each([
  undefined,
  `ff-${TRACE}-${SPAN}-01`,
  `00-${TRACE}-${SPAN}-01-later`,
  `00-${TRACE.toUpperCase()}-${SPAN}-01`,
  `00-${'0'.repeat(32)}-${SPAN}-01`,
  `00-${TRACE}-${'0'.repeat(16)}-01`,
])('starts a new trace for %s', (header) => {
  const trace = createTraceContext(header);
  expect(`${trace.trace_id}-${trace.enqueue_span_id}`).toMatch(/^[0-9a-f]{32}-[0-9a-f]{16}$/);
  expect(header ?? '').not.toMatch(new RegExp(`${trace.trace_id}|${trace.enqueue_span_id}`, 'i'));
});
