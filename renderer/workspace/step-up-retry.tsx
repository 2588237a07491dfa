import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { StepUpProof } from '../../shared/ipc/actions.ts';
import { Refusal } from '../../shared/refusal.ts';
import { StepUpDialog } from '../action/step-up-dialog.tsx';

interface Props<Result, Params> {
  readonly command: UseMutationResult<Result, Error, Params>;
  readonly children: ReactNode;
}

type RetriedCommand = Pick<
  UseMutationResult<unknown, Error, { step_up?: StepUpProof }>,
  'error' | 'variables'
>;

function isStepUpRequired(error: Error | null): boolean {
  return error instanceof Refusal && error.code === 'step_up_required';
}

/** The error of `command`, unless `StepUpRetry` handles it. */
export function getErrorUnlessStepUp({ error, variables }: RetriedCommand): Error | null {
  return isStepUpRequired(error) || variables?.step_up ? null : error;
}

/** Asks for step-up when a command was refused for the lack of it, and repeats the command with the proof. */
export function StepUpRetry<Result, Params extends { step_up?: StepUpProof }>({
  command,
  children,
}: Props<Result, Params>): ReactNode {
  const { variables, error } = command;
  const asked = isStepUpRequired(error);
  if (!variables || command.isSuccess || !(asked || variables.step_up)) return null;
  return (
    <StepUpDialog
      busy={command.isPending}
      error={asked ? null : error}
      onProof={(step_up) => command.mutate({ ...variables, step_up })}
      onClose={command.reset}
    >
      {children}
    </StepUpDialog>
  );
}
