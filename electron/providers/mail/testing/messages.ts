/** Incoming mail, in the shapes that real servers and mail programs give it. */
import { randomUUID } from 'node:crypto';

export function createMessage(headers: Record<string, string>, body = 'Private words.') {
  const all = { 'Message-ID': `<${randomUUID()}@client.example>`, Subject: 'Re: Quote 118', ...headers };
  const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\n`);
  return `${head.join('')}\n${body}\n`.replaceAll(/\r?\n/g, '\r\n');
}

function joinParts(...list: [type: string, content: string][]) {
  return `${list.map(([type, content]) => `--part\nContent-Type: ${type}\n\n${content}\n`).join('')}--part--`;
}

export function createDeliveryReport(
  messageId: string,
  actions: Record<string, string>,
  enclosedAs = 'message/rfc822',
) {
  const blocks = Object.entries(actions).map(
    ([address, action]) =>
      `Final-Recipient: rfc822; ${address}\nAction: ${action}\nStatus: ${action === 'failed' ? '5.1.1' : '4.4.1'}\n`,
  );
  return createMessage(
    {
      From: 'Mail Delivery System <MAILER-DAEMON@relay.example>',
      'Auto-Submitted': 'auto-replied',
      'In-Reply-To': messageId,
      'Content-Type': 'multipart/report; report-type=delivery-status; boundary=part',
    },
    joinParts(
      ['text/plain', 'There was a problem with your message.'],
      ['message/delivery-status', ['Reporting-MTA: dns; relay.example\n', ...blocks].join('\n')],
      [enclosedAs, `Message-ID: ${messageId}\nSubject: Quote 118\n\n`],
    ),
  );
}

export function createCalendar(method: string, ...eventLines: string[]) {
  const event = [
    'BEGIN:VEVENT',
    'DTSTAMP:20270104T090000Z',
    'DTSTART:20270111T100000Z',
    ...eventLines,
    'END:VEVENT',
  ];
  return ['BEGIN:VCALENDAR', 'VERSION:2.0', `METHOD:${method}`, ...event, 'END:VCALENDAR', ''].join('\r\n');
}

export function createCalendarReply(from: string, status: string, ...eventLines: string[]) {
  const reply = createCalendar(
    'REPLY',
    `ATTENDEE;PARTSTAT=${status};CN="Whitfield, Dana":mai\r\n lto:${from}`,
    ...eventLines,
  );
  return createMessage(
    {
      From: from,
      'Auto-Submitted': 'auto-generated',
      'Content-Type': 'multipart/alternative; boundary=part',
    },
    joinParts(
      ['text/plain', 'An answer to your invitation.'],
      ['text/calendar; method=REPLY; charset=utf-8', reply],
    ),
  );
}
