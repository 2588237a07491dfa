import { proposalSchema } from '../../../shared/actions/proposal.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { createRuleCheck } from '../../rules/dry-run.ts';
import type { Route } from '../route.ts';

const checkSchema = proposalSchema.pick({ capability: true, input: true, mission_id: true });

/** No route lists or changes rules. */
export const rulesRoutes: Route[] = [
  {
    method: 'POST',
    path: '/v1/rules/check',
    async handle({ workspace: { gate, rules }, caller, body }) {
      const { decision, flags } = await gate.evaluateProposal(
        caller,
        parseOrRefuse(checkSchema, body, 'body'),
      );
      return { json: createRuleCheck(rules, decision, flags) };
    },
  },
];
