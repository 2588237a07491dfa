/** What the hook's process loads only if the app does not answer its event. */
import { en } from 'zod/locales';
import { config } from 'zod/mini';

config(en());

export { createClient } from '../client.ts';
export { answerEvent } from './answer.ts';
export { readEvent } from './read-event.ts';
