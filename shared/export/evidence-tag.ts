/** In a report, the export's lines are between this tag and the next `<`. */
export const EVIDENCE_TAG = '<script type="application/jsonl" id="evidence">';
