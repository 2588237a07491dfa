/** The form for what the auditor received by another channel: the fingerprint, and an earlier checkpoint. */
import { getErrorMessage } from '../../shared/refusal.ts';
import { MAX_HEADER_CHARACTERS, parseKeptCheckpoint } from '../../shared/verify/kept-checkpoint.ts';
import { parseFingerprint, type Pins } from '../../shared/verify/trust.ts';
import { createElement } from './dom.ts';

/** The file is a checkpoint, an export or a report. */
async function readCheckpointFile(file: File | undefined): Promise<Pins['since']> {
  if (!file) return undefined;
  const text = await file.slice(0, MAX_HEADER_CHARACTERS).text();
  if (!/^\s*</.test(text)) return parseKeptCheckpoint(text).checkpoint;
  // A parsed document runs no script and loads nothing.
  const evidence = new DOMParser().parseFromString(text, 'text/html').getElementById('evidence');
  return parseKeptCheckpoint(evidence?.textContent ?? '').checkpoint;
}

/** `verifyWithPins` is called at once with no pins, and again at each submission. */
export function createPinsForm(verifyWithPins: (pins: Pins) => Promise<void>): HTMLElement {
  const fingerprintField = createElement('input', {
    id: 'fingerprint',
    placeholder: 'sha256:…',
    spellcheck: 'false',
    required: '',
  });
  const sinceField = createElement('input', { id: 'since', type: 'file' });
  const button = createElement('button', {}, 'Compare');
  const form = createElement(
    'form',
    {},
    createElement('label', { for: 'fingerprint' }, 'The fingerprint that reached you another way'),
    fingerprintField,
    createElement('label', { for: 'since' }, 'An earlier export, report or checkpoint (optional)'),
    sinceField,
    button,
  );

  async function runVerification(pins: Pins): Promise<void> {
    button.disabled = true;
    await verifyWithPins(pins);
    button.disabled = false;
  }

  async function submitPins(): Promise<void> {
    let [field, pins]: [HTMLInputElement, Pins] = [fingerprintField, {}];
    try {
      const fingerprint = parseFingerprint(fingerprintField.value);
      field = sinceField;
      pins = { fingerprint, since: await readCheckpointFile(sinceField.files?.[0]) };
    } catch (error) {
      field.setCustomValidity(getErrorMessage(error));
      field.reportValidity();
      return;
    }
    await runVerification(pins);
  }

  for (const field of [fingerprintField, sinceField])
    field.addEventListener('input', () => field.setCustomValidity(''));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void submitPins();
  });
  void runVerification({});
  return form;
}
