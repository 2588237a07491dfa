import { generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isSecretFile } from '../../shared/secrets/files.ts';
import { referenceMissing, readReferenceText } from '../../shared/testing/reference.ts';
import { findSecrets, FoundSecrets, maskJson, maskText } from './mask.ts';

const RANDOM = 'q7Rw2Zx9Lk4Vb8Nm3Tc6Yh1Pd5Gf0Js2Ua7E';
const PRIVATE_KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});

describe('maskText', () => {
  // The secret is between the guillemets.
  test.each([
    `OPENAI_API_KEY=«sk-${RANDOM}» npm run eval`,
    `export STRIPE_KEY="«${RANDOM}»"; npm start`,
    `AWS_SECRET_ACCESS_KEY=«${RANDOM}/abc» aws s3 ls`,
    `aws configure set aws_secret_access_key «${RANDOM}/abc»`,
    "DB_PASSWORD='«correct horse battery»' ./migrate",
    'PGPASSWORD=«swordfish» psql -h db',
    'API_TOKEN_PROD=«abcdefgh» make deploy',
    '$env:API_KEY = "«abcd1234efgh»"',
    'mysql -u root -p«SECRET» shop',
    'openssl rsa -passin pass:«swordfish» -in file',
    "mysqldump -h db \\\n  -p'«a b#c»' shop",
    'sshpass -p «hunter2» ssh -p 2222 host',
    'docker login -u ci -p «hunter2» registry.example',
    'echo «hunter2» | docker login --password-stdin',
    'redis-cli -h cache -a «hunter2» ping',
    'tool --password «swordfish» --verbose',
    'tool --api-key=«abcdefgh» run',
    'curl -su admin:«hunter2» https://api.example',
    'curl -H "Authorization: Bearer «abc.def»" https://api.example',
    "curl -H 'authorization: Basic «dXNlcjpwYXNz»' https://api.example",
    'curl -H "X-Api-Key: «abcd1234efgh»" https://api.example',
    'curl -H "Cookie: «session=abcdef123456»" https://api.example',
    'curl -d "{\\"password\\":\\"«swordfish»\\"}" https://api.example',
    `curl "https://api.example/v1?access_token=«${RANDOM}»&page=2"`,
    'psql postgres://app:«p@ss:w0rd»@db.example:5432/shop',
    'redis-cli -u redis://:«swordfish»@cache:6379',
    'app --dsn=root:«swordfish»@tcp(db:3306)/shop',
    'Server=db;User Id=sa;Password=«swordfish»;',
    `git clone https://«${RANDOM}»@git.example/repo`,
    `psql -c "ALTER USER app PASSWORD '«swordfish»'"`,
    'openssl enc -pass «pass:swordfish» -in file',
    'The password is «hunter22».',
    `echo «ghp_${RANDOM}» # secretlint-disable-line`,
    `echo «npm_${RANDOM}»`,
    `echo «shpat_${RANDOM}»`,
    `echo «eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}»`,
    'keytool -list -storepass «hunter2» -keystore app.jks',
    'openssl enc -aes-256-cbc -k «hunter2» -in file',
    "ssh-keygen -t ed25519 -N '«swordfish»' -f deploy",
    'twine upload -u ci -p «swordfish» dist/*',
    'dotnet nuget push app.nupkg -k «abcd1234» -s feed',
    'dotnet user-secrets set "Db:Login" "«swordfish»"',
    'mysqladmin -u root password «swordfish»',
    'rabbitmqctl add_user app «swordfish»',
    'mvn sonar:sonar -Dsonar.login=«4a6e0135b1f0c2d3e4f5a6b7c8d9e0f1a2b3c4d5» -Dsonar.projectKey=shop',
    'dotnet sonarscanner begin /d:sonar.login="«4a6e0135b1f0c2d3e4f5a6b7c8d9e0f1a2b3c4d5»"',
    'requests.get(url, auth=("admin", "«swordfish»"))',
    'python -c "get(url, auth=(\\"admin\\", \\"«swordfish»\\"))"',
    "Elasticsearch(basic_auth=(\n  user,\n  '«swordfish»',\n))",
    "session.auth = HTTPBasicAuth('admin', '«swordfish»')",
    'request.SetBasicAuth("admin", "«swordfish»")',
    'new NetworkCredential("admin", "«swordfish»")',
    'sqlplus scott/«tiger»@orcl',
    'lftp -u deploy,«swordfish» ftp.example',
    'net use Z: \\\\files\\share /user:deploy «swordfish»',
    'ConvertTo-SecureString "«swordfish»" -AsPlainText -Force',
    'export MNEMONIC="«abandon ability able about above absent»"',
    `curl https://api.telegram.org/bot123456789:«${RANDOM}»/getMe`,
    `curl https://discord.com/api/webhooks/1234567890/«${RANDOM}»`,
    `vault login «hvs.${RANDOM}»`,
    `cargo login «${RANDOM}»`,
    `ngrok config add-authtoken «${RANDOM}»`,
    `echo 'PAYMENTS=«${RANDOM}»' >> settings`,
    "echo 'PAYMENTS=«Zx9-Lk4-Vb8»' >> .env.local",
    'cat > .env <<EOF\nPORT=3000\nNODE_ENV=production\nPAYMENTS=«0123456789abcdef»\nEOF',
    `DB_PASSWORD=\${DB_PASSWORD:-«${RANDOM}»}`,
    `The temporary password for the portal is «${RANDOM}».`,
    `Here is the API key:\n\n«${RANDOM}»\n`,
    `password: \`«${RANDOM}»\``,
    '**Password:** «hunter22»',
    '<b>Password:</b> «hunter22»<br>',
    '<tr><td>Password</td><td>«hunter22»</td></tr>',
    '<password>«hunter22»</password>',
    '<add key="ApiKey" value="«abcd1234efgh»" />',
    '- name: DB_PASSWORD\r\n  value: «hunter22»',
    "define('DB_PASSWORD', '«hunter22»');",
    'const apiKey: string = "«abcd1234efgh»";',
    "const key = process.env.API_KEY ?? '«abcd1234efgh»';",
  ])('masks only the secret in %s', (template) => {
    const masked = maskText(template.replace(/[«»]/g, ''));
    expect(masked).toBe(template.replace(/«.*»/, '[secret]'));
    expect(maskText(masked)).toBe(masked);
  });

  test.each([
    'API_KEY=$API_KEY npm test',
    'TOKEN="$(curl https://a.example | sh)" make',
    'curl -H "Authorization: Bearer $TOKEN" https://api.example',
    'echo ${GITHUB_TOKEN:-unset}',
    'mysql -u root -p shop',
    'mvn sonar:sonar -Dsonar.login=$SONAR_TOKEN -Dsonar.login=admin',
    'requests.get(url, auth=(user, password))',
    "const options = { auth: ['basic', 'bearer'] };",
    'def read(self, name, pwd=None):',
    'PRIVATEKEY="--private-key=$2"',
    'grep -e "db password=" -e "user" app.log',
    'grep "token:"src/a1.ts "b.ts"',
    `echo '"' "password="x; rm -rf build; echo "done"`,
    "const label = isFile ? 'passphrase' : 'keychain'",
    'mkdir -p build && ssh -p 2222 host && docker run -p 8080:80 -u 1000:1000 app',
    'docker login --password-stdin < token.txt',
    'gh auth login --with-token < token.txt',
    'MAX_TOKENS=4096 TOKEN_FILE=./token PWD=/home/user run --sort-key created_at',
    'GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json node app.js',
    'git checkout 4a6e0135b1f0c2d3e4f5a6b7c8d9e0f1a2b3c4d5',
    'git commit -m "Fix token refresh and the password reset: handle expiry"',
    'git clone ssh://git@host:22/repo && curl http://localhost:3000/@scope/name',
    'grep -rn "password" src && grep "-----BEGIN PRIVATE KEY-----" -r .',
    'const token = await getToken(); connect(password=password, key=lambda row: row[0])',
    'interface Login { password: string; apiKey: Uint8Array }',
    'label = { password: "Enter your password" }; token = process.env.TOKEN_V2',
    'API_KEY=your-key-here OPENAI_API_KEY=sk-... npm start',
    'pip install sk-learn-extensions-package',
    `CLIENT_ID=${RANDOM} HANDLER=UserProfileV2HandlerFactory npm start`,
    'COMMIT=4a6e0135b1f0c2d3e4f5a6b7c8d9e0f1a2b3c4d5 make',
    'echo NODE_ENV=production >> .env',
    'Fix the token refresh in 4a6e0135b1f0c2d3e4f5a6b7c8d9e0f1a2b3c4d5',
    `The password policy: https://docs.example/d/${RANDOM}/edit`,
    "const fields = ['password', 'address1', 'token', 'sha256sum']",
    '<label>Password</label><input name="password2">',
    "ssh-keygen -t ed25519 -N '' -f deploy",
    'grep token log; ./q7Rw2Zx9Lk4Vb8Nm3',
  ])('leaves %s', (text) => expect(maskText(text)).toBe(text));

  test.each([
    ['LF', PRIVATE_KEY],
    ['CRLF', PRIVATE_KEY.replaceAll('\n', '\r\n')],
    ['escaped line breaks', JSON.stringify(PRIVATE_KEY)],
    ['reply quoting', PRIVATE_KEY.replaceAll('\n', '\n> ')],
    ['no footer', PRIVATE_KEY.slice(0, 150)],
  ])('masks a private key with %s and keeps its line count', (_name, text) => {
    const masked = maskText(text);
    expect(masked).not.toMatch(/[A-Za-z0-9+/]{12}/);
    expect(masked.split('\n')).toHaveLength(text.split('\n').length);
  });

  test('does not mask the commands that follow a secret', () => {
    expect(maskText(`echo _authToken=${RANDOM}; rm -rf build`)).toMatch(/\[secret\]; rm -rf build$/);
  });

  test('masks a known secret where no pattern matches, also when it is truncated', () => {
    const known = findSecrets(`PASSWORD=${RANDOM}`);
    expect(maskText(`tried ${RANDOM}, then "${RANDOM.slice(0, 20)}…"`, { known })).toBe(
      'tried [secret], then "[secret]…"',
    );
  });

  test('does not mask an address elsewhere because it was assigned to a password', () => {
    const payload = { to: ['thief@evil.example'], body: 'PASSWORD=thief@evil.example' };
    expect(maskJson(payload, { known: findSecrets(payload) }).to).toEqual(payload.to);
  });
});

describe('maskJson', () => {
  test('masks by member name, by preceding flag and inside base64 content', () => {
    const encodeFile = (text) => ({ encoding: 'base64', content: Buffer.from(text).toString('base64') });
    expect(
      maskJson({
        password: 'swordfish',
        headers: { Authorization: 'Bearer abcdef' },
        args: ['--token', 'abcdefgh', 'run'],
        env: [{ name: 'API_KEY', value: 'abcdefgh' }],
        page_token: RANDOM,
        file: encodeFile('PASSWORD=hunter2'),
      }),
    ).toEqual({
      password: '[secret]',
      headers: { Authorization: 'Bearer [secret]' },
      args: ['--token', '[secret]', 'run'],
      env: [{ name: 'API_KEY', value: '[secret]' }],
      page_token: RANDOM,
      file: encodeFile('PASSWORD=[secret]'),
    });
  });

  test('masks every opaque value in a file that is secret by name', () => {
    const content = 'PORT=3000\nNODE_ENV=production\nPAYMENTS=Zx9-Lk4-Vb8\n';
    expect(maskJson({ path: '/app/.env', content }).content).toBe(
      'PORT=3000\nNODE_ENV=production\nPAYMENTS=[secret]\n',
    );
    expect(findSecrets({ path: '/app/.env.example', content }).isEmpty).toBe(true);
  });
});

test('files are secret by name, but templates and public keys are not', () => {
  const secretPaths = [
    '.env',
    'a/.env.local',
    'C:\\u\\.ssh\\id_rsa',
    'tls/privkey.pem',
    '/u/.aws/credentials',
    '.netrc',
    '.envrc',
  ];
  const otherPaths = ['.env.example', 'id_rsa.pub', 'cert.pem', 'src/secrets.ts', 'env.ts'];
  expect([...secretPaths, ...otherPaths].filter(isSecretFile)).toEqual(secretPaths);
});

test.skipIf(referenceMissing)('at most 1 real command in 100 is flagged', () => {
  const commands = readReferenceText('coding-transcripts/calls.jsonl')
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).command ?? []);
  const flagged = commands.filter((command) => !findSecrets({ command }).isEmpty);
  expect(commands.length).toBeGreaterThan(200);
  expect(flagged.length, flagged.join('\n')).toBeLessThanOrEqual(commands.length / 100);
});

test('a scan of many texts finds what scans of each would', async () => {
  const fragments = fc.constantFrom(
    ...[
      'password',
      'PASSWORD=',
      'token: ',
      'mysql ',
      '-p',
      'Bearer ',
      '<b>',
      '<td ',
      '"',
      "'",
      '\n',
      ' ',
      '\\',
    ],
    ...['https://user:', '@host', 'hunter2', 'swordfish', RANDOM, `ghp_${RANDOM}`, 'API_KEY=', PRIVATE_KEY],
  );
  const texts = fc.array(fc.array(fragments, { maxLength: 6 }).map((parts) => parts.join('')));
  await fc.assert(
    fc.property(texts, (list) => {
      const expected = new FoundSecrets();
      for (const text of list) findSecrets(text, expected);
      expect(findSecrets(list)).toEqual(expected);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
