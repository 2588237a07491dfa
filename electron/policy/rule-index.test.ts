import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { policyEngine } from '../../shared/providers/index.ts';
import { RuleIndex } from './rule-index.ts';

const createList = (...items) => fc.array(fc.constantFrom(...items), { minLength: 1, maxLength: 6 });
const tokens = createList('a', 'b');
const project = { root: '/p', worktree: '/p', branch: null };

const CASES = {
  'host.command.run': [
    fc.record({
      commands: fc.array(fc.record({ tokens, prefix: fc.boolean() }), { minLength: 1, maxLength: 2 }),
    }),
    fc
      .array(fc.record({ argv: tokens, full_argv: tokens }), { maxLength: 2 })
      .map((parts) => ({ analysis: { project, parts } })),
  ],
  'host.file.edit': [
    createList('a', 'b', '*', '**').map((segments) => ({ paths: [segments.join('/')] })),
    tokens.map((segments) => ({
      analysis: { project, target: { path: segments.join('/'), access: 'write' } },
    })),
  ],
  'browser.research.read': [
    fc
      .tuple(fc.constantFrom('', '*.'), tokens)
      .map(([wildcard, labels]) => ({ hosts: [wildcard + labels.join('.')] })),
    tokens.map((labels) => ({ url: `https://${labels.join('.')}/` })),
  ],
};

test.each(Object.keys(CASES))(
  'the index gives the same decision as all the rules for %s',
  async (capability) => {
    const [bounds, payloads] = CASES[capability];
    const definitions = fc.array(fc.record({ effect: fc.constantFrom('allow', 'ask', 'deny'), bounds }));
    const property = fc.property(definitions, payloads, (written, payload) => {
      const scope = { capability, agent_id: null, project: null, expires_at: null };
      const rules = written.map((rule, index) => ({ id: `${index}`, ...rule, ...scope }));
      const index = new RuleIndex(rules.map((definition) => ({ id: definition.id, definition })));
      const decide = (candidates) => {
        const { effect, matchedRules } = policyEngine.evaluateAction(
          { capability, payload },
          { rules: candidates },
        );
        return [effect, matchedRules.map(({ id }) => id)];
      };
      expect(decide(index.selectRules({ capability, payload, agentId: 'agent', nowMs: 0 }))).toEqual(
        decide(rules),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  },
);
