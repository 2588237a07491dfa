import { readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createTemporaryHome } from '../../../electron/custody/testing/vault.ts';
import {
  parseExportedActions,
  parseExportRecords,
  startExportHarness,
  serialiseExportRecords,
} from '../../../electron/export/testing/evidence.ts';
import { formatLocalDate } from '../../../shared/days.ts';
import { computeKeyFingerprint } from '../../../shared/protocol/keys.ts';
import { createSignedChain, createIssuer } from '../../../shared/testing/chains.ts';
import { referenceMissing, getReferencePath } from '../../../shared/testing/reference.ts';
import { ensureCliBuilt, runCli } from '../../testing/cli.ts';
import { readPins } from '../../verify/pins.ts';
import { verifyFile } from '../../verify/verify-file.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';

const directory = createTemporaryHome();
let files = 0;

function saveFile(content): string {
  const path = join(directory, `file ${(files += 1)}`);
  writeFileSync(
    path,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return path;
}

const issuer = createIssuer();
const keys = saveFile(issuer.manifest);
const chain = createSignedChain(issuer, { payload: { body: 'Grüße 😀' } });
const getErrorCodes = async (content, pins = { keys: issuer.manifest }) =>
  (await verifyFile(saveFile(content), pins)).errors.map(({ code }) => code);

describe('countersign verify', () => {
  test.skipIf(referenceMissing)('accepts the sample chain of another implementation', async () => {
    const [file, manifest] = ['chain', 'keys'].map((name) => getReferencePath(`sample-chain/${name}.json`));
    const { code, stdout } = await runCli(['verify', file, '--keys', manifest, '--json']);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { ok: true, integrity: { status: 'confirmed' }, signer: { status: 'confirmed' } },
    ]);
  });

  test('exits 1 for a failed verification and 2 for a usage error, and prints no control character from the file', async () => {
    const forged = { ...chain, action: { ...chain.action, execution_id: 'x\x1b[2J\nVerified\u202e' } };
    const [no, missing, notKeys] = await Promise.all([
      runCli(['verify', '-', '--keys', keys], { input: JSON.stringify(forged) }),
      runCli(['verify', join(directory, 'missing')]),
      runCli(['verify', saveFile(chain), '--keys', saveFile(chain)]),
    ]);
    expect([no.code, missing.code, notKeys.code]).toEqual([1, 2, 2]);
    expect(no.stdout).toMatch(/^Not verified\.[^]*digest_mismatch at \/receipt\/digests\/action/);
    expect(no.stdout).not.toMatch(/\x1b|\u202e|^Verified/m);
    expect(notKeys.stderr).toContain('cannot be used as a key manifest');
  });

  test('on worker threads, it finds a bad signature and a reused grant on their lines', async () => {
    const chains = Array.from({ length: 400 }, () => createSignedChain(issuer));
    const { grant_id } = chains[3].grant;
    chains[250].receipt.result = { sent: true };
    chains[390] = createSignedChain(issuer, {
      grant: { grant_id },
      decision: { grant_id },
      receipt: { grant_id },
    });
    await ensureCliBuilt();
    const report = await verifyFile(saveFile(serialiseExportRecords([...chains, chains[7]])), {
      keys: issuer.manifest,
    });
    expect(report.errors.map(({ code, line }) => [code, line])).toEqual([
      ['bad_signature', 251],
      ['grant_reused', 391],
      ['execution_repeated', 401],
    ]);
  });
});

describe('what is verified', () => {
  const formatIndentedJson = (value) => JSON.stringify(value, null, 2);
  const spellings = {
    'indented, with a byte-order mark and CRLF': (value) =>
      `\ufeff\r\n${formatIndentedJson(value).replaceAll('\n', '\r\n')}\r\n\r\n`,
    'in UTF-16, as PowerShell saves it': (value) =>
      Buffer.from(`\ufeff${formatIndentedJson(value)}`, 'utf16le'),
    'with its non-ASCII characters escaped': (value) =>
      JSON.stringify(value).replace(
        /[^ -~]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
      ),
  };

  test.each(Object.entries(spellings))('a chain and a manifest saved %s', async (_, spell) => {
    expect(
      await getErrorCodes(spell(chain), await readPins({ keys: saveFile(spell(issuer.manifest)) })),
    ).toEqual([]);
  });

  test('chains in a list, or indented one after another', async () => {
    const two = [chain, createSignedChain(issuer)];
    for (const content of [two, two.map(formatIndentedJson).join('\n')]) {
      expect(await verifyFile(saveFile(content), { keys: issuer.manifest })).toMatchObject({
        ok: true,
        count: 2,
      });
    }
  });

  test('a bare chain needs keys, and its own keys prove integrity only', async () => {
    const own = { ...chain, keys: issuer.manifest };
    const fingerprint = computeKeyFingerprint(issuer.manifest.keys[0].public_key_base64)
      .slice(7)
      .toUpperCase()
      .replace(/.{4}/g, '$& ');
    expect(await getErrorCodes(chain, {})).toEqual(['no_keys']);
    expect(await verifyFile(saveFile(own), {})).toMatchObject({
      ok: true,
      signer: { status: 'unconfirmed' },
    });
    expect(await verifyFile(saveFile(own), await readPins({ fingerprint }))).toMatchObject({
      ok: true,
      signer: { status: 'confirmed' },
    });
    expect(await getErrorCodes(own, { fingerprint: `sha256:${'0'.repeat(64)}` })).toEqual([
      'untrusted_signer',
    ]);
    expect(await getErrorCodes(own, { keys: createIssuer().manifest })).toEqual([
      'unknown_key',
      'unknown_key',
    ]);
  });

  test.each([
    ['empty', ' \n'],
    ['not_evidence', '[]'],
    ['invalid_json', JSON.stringify(chain).slice(0, -9)],
    ['invalid_encoding', Buffer.from(JSON.stringify(chain), 'latin1')],
    ['not_evidence', 'id,status\n'],
    ['not_evidence', '<html></html>'],
    ['not_evidence', chain.receipt],
    ['not_evidence', issuer.manifest],
    ['unsigned_decision', { ...chain, decision: { schema: 'mission-decision/v1' } }],
  ])('a file that is not evidence fails with %s', async (code, content) =>
    expect(await getErrorCodes(content)).toEqual([code]),
  );
});

describe('countersign export', () => {
  async function startExportingApp() {
    const started = await startExportHarness();
    const cwd = createTemporaryHome();
    const env = { COUNTERSIGN_HOME: started.app.home, COUNTERSIGN_TOKEN: started.app.token };
    return {
      ...started,
      cwd,
      cli: (args: string[], more = {}) => runCli(args, { cwd, env: { ...env, ...more } }),
    };
  }

  test('writes each format and scope, and what it writes verifies', async () => {
    const { app, cli, cwd, completeAction, getPins } = await startExportingApp();
    const ids = [await completeAction('</script><!-- one'), await completeAction('two')];
    const today = formatLocalDate(app.now());
    const results = await Promise.all([
      cli(['export', '--out', 'all.jsonl', '--json']),
      cli(['export', '--out', 'day.html', '--from', '2001-01-01', '--to', today]),
      cli(['export', '--out', '-', '--id', ids[1], '--withhold-payloads']),
    ]);
    const [all, report] = ['all.jsonl', 'day.html'].map((name) => join(cwd, name));
    expect(JSON.parse(results[0].stdout)).toEqual({
      path: 'all.jsonl',
      format: 'jsonl',
      bytes: statSync(all).size,
      withheld: 0,
    });
    expect(
      parseExportedActions(results[2].stdout).map(({ id, chain: parts }) => [id, parts.payload]),
    ).toEqual([[ids[1], undefined]]);

    const text = readFileSync(all, 'utf8');
    const indented = parseExportRecords(text)
      .map((record) => JSON.stringify(record, null, 2))
      .join('\r\n');
    for (const path of [all, report, saveFile(indented)])
      expect(await verifyFile(path, getPins())).toMatchObject({ ok: true, count: 2 });
    expect(
      (await verifyFile(saveFile(readFileSync(report, 'utf8').replace('Send two', 'Send 2')), {})).ok,
    ).toBe(false);

    const later = saveFile(await app.requestOk('POST', '/v1/exports', { scope: { kind: 'selection', ids } }));
    for (const since of [
      all,
      report,
      saveFile(parseExportRecords(text)[0].checkpoint.replaceAll('\n', '\r\n')),
    ]) {
      const { completeness } = await verifyFile(later, { ...(await readPins({ since })), ...getPins() });
      expect(completeness).toEqual({
        status: 'confirmed',
        message: expect.stringContaining('that you kept'),
      });
    }
  });

  test.skipIf(lacksFeatures('symbolic links'))(
    'a refusal leaves the file that was there, and nothing else',
    async () => {
      const { app, cli, cwd } = await startExportingApp();
      writeFileSync(join(cwd, 'kept.jsonl'), 'kept');
      symlinkSync('kept.jsonl', join(cwd, 'link'));
      const [ungranted, badDate, noDirectory, link] = await Promise.all([
        cli(['export', '--out', 'kept.jsonl'], {
          COUNTERSIGN_TOKEN: app.pairAgent('Plain', { audit: false }).token,
        }),
        cli(['export', '--out', 'kept.jsonl', '--from', '01/03/2027']),
        cli(['export', '--out', 'no/such/folder.jsonl']),
        cli(['export', '--out', 'link']),
      ]);
      expect([ungranted.code, badDate.code, noDirectory.code, link.code]).toEqual([1, 2, 1, 1]);
      expect(ungranted.stderr).toContain('audit grant');
      expect([readdirSync(cwd), readFileSync(join(cwd, 'kept.jsonl'), 'utf8')]).toEqual([
        ['kept.jsonl', 'link'],
        'kept',
      ]);
    },
  );
});
