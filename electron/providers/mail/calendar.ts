import ICAL from 'ical.js';
import type { CalendarEvent } from '../../../shared/providers/mail/capabilities.ts';

export interface CalendarMessage {
  readonly method: string;
  readonly event: CalendarEvent;
  readonly attendees: readonly { readonly address: string; readonly status: string }[];
}

/** The first event of a scheduling message (RFC 5546); null for any other text. */
export function readCalendar(text: string): CalendarMessage | null {
  try {
    const calendar = ICAL.Component.fromString(text.trim());
    const method = String(calendar.getFirstPropertyValue('method') ?? '').toUpperCase();
    const component = calendar.getFirstSubcomponent('vevent');
    if (!component || !/^[A-Z]{1,20}$/.test(method)) return null;
    const { uid, sequence, recurrenceId, attendees } = new ICAL.Event(component);
    if (!uid) return null;
    return {
      method,
      event: {
        uid,
        sequence: Number.isSafeInteger(sequence) ? sequence : 0,
        // As an instant, since a reply may give it in another time zone than the invitation did.
        recurrence_id: recurrenceId ? String(recurrenceId.toUnixTime()) : null,
      },
      attendees: attendees.map((attendee) => ({
        address: String(attendee.getFirstValue()).replace(/^mailto:/i, ''),
        status: String(attendee.getParameter('partstat')).toUpperCase(),
      })),
    };
  } catch {
    return null;
  }
}
