import { compareInSteps, type Comparison, type Content } from '../../shared/diff/compare.ts';
import { runStepsAsync } from '../steps-async.ts';

export function compareAsync(before: Content, after: Content): Promise<Comparison> {
  return runStepsAsync(compareInSteps(before, after));
}
