import { getErrorMessage, Refusal } from '../../shared/refusal.ts';

/** The text that the model reads when `answerEvent` has thrown `error`. */
export function describeFailure(error: unknown, hasToolRun: boolean): string {
  const summary = hasToolRun
    ? 'could not record how this call went. The call did run, so do not repeat it'
    : 'did not allow this call';
  return `Countersign ${summary}. ${getErrorMessage(error)}`;
}

export function createAppClosedRefusal(): Refusal {
  return new Refusal(
    'not_running',
    'It closed while this was waiting. Ask the user to open it, then try again.',
  );
}
