import type { ExportedContract } from '../export/format.ts';
import { digestJson } from '../protocol/digest.ts';
import type { ActionRecordSummary } from './check-result.ts';
import type { Keyring } from './keyring.ts';
import { createProblem, quoteValue, type Problem } from './problem.ts';

type ContractReference = NonNullable<ActionRecordSummary['standing']>;

interface ContractTerms {
  readonly missionId: string;
  readonly standing: readonly string[];
  readonly until: number;
}

const PROOF = '/chain/decision/authentication/proof_digest';

/** The mission contracts read so far from an export. Each standing decision must reference one of them. */
export class ContractIndex {
  readonly #byDigest = new Map<string, ContractTerms>();

  addContract(contract: ExportedContract, keyring: Keyring): Problem[] {
    const problems = keyring.checkClaim({ value: contract, path: '/contract', at: contract.authorised_at });
    const { parent } = contract;
    if (parent && this.#byDigest.get(parent.contract_digest)?.missionId !== parent.mission_id) {
      const message = `The contract of the parent mission ${quoteValue(parent.mission_id)} is not in the export.`;
      problems.push(createProblem('authority', 'contract_missing', '/contract/parent', message));
    }
    this.#byDigest.set(digestJson(contract), {
      missionId: contract.mission_id,
      standing: contract.capabilities.flatMap((clause) =>
        clause.approval === 'standing' ? clause.capability : [],
      ),
      until: Date.parse(contract.expires_at),
    });
    return problems;
  }

  checkReference({ mission_id, contract, capability, at }: ContractReference): Problem[] {
    const terms = this.#byDigest.get(contract);
    const createContractProblems = (code: string, reason: string): Problem[] => [
      createProblem(
        'authority',
        code,
        PROOF,
        `The decision rests on a contract of ${quoteValue(mission_id)} that ${reason}.`,
      ),
    ];
    if (terms?.missionId !== mission_id)
      return createContractProblems('contract_missing', 'is not in the export');
    if (!terms.standing.includes(capability)) {
      return createContractProblems(
        'outside_contract',
        `gives no standing approval for ${quoteValue(capability)}`,
      );
    }
    // No start time is checked: the decision holds the contract's digest, which proves that the contract came first.
    return Date.parse(at) > terms.until
      ? createContractProblems('outside_contract', `had expired by ${at}`)
      : [];
  }
}
