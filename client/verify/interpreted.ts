/**
 * Import this first, to stop zod from generating code. That costs more than it saves on a few records, and the
 * report's policy forbids it.
 */
import * as z from 'zod';

z.config({ jitless: true });
