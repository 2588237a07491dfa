import { expect, test } from 'vitest';
import { createRedactor, describeLaunch } from './secrets.ts';

const KEY = 'k3y-0123456789abcdef';

test('a key in the path of an address is redacted where the server repeats it', () => {
  const redact = createRedactor({
    kind: 'http',
    url: `https://tools.example/mcp/${KEY}/stream`,
    settings: [],
  });
  expect(redact(`Cannot POST /mcp/${KEY}/stream`)).toBe('Cannot POST /mcp/[secret]/stream');
});

test.each([
  [['--header', `Authorization: Bearer ${KEY}`]],
  [[`--header=X-Api-Key:${KEY}`]],
  [['--api-key', KEY]],
  [[`https://tools.example/${KEY}`]],
])('the arguments %j are shown without their secret', (args) => {
  const expected = describeLaunch({ kind: 'stdio', command: 'remote', args, settings: [] });
  expect(expected).toContain('[secret]');
  expect(expected).not.toContain(KEY);
});

test.each([
  [`--dsn=postgres://app:${KEY}@db.example/shop`],
  [`DATABASE_URL=postgres://app:${KEY}@db.example/shop`],
  [`mongodb://app:${KEY}@a.example:27017,b.example:27017/shop`],
  [`redis://:${KEY}@cache.example`],
  [`postgres://app:${KEY}@db?user=me@corp`],
  [`jdbc:postgresql://db/shop?user=app&password=${KEY}&ssl=true`],
  [`Server=db;User Id=sa;Password=${KEY};`],
  [`host=db password=${KEY} user=app`],
  [`app:${KEY}@tcp(db:3306)/shop`],
  [`https://api.example/v1?api_key=${KEY}`],
])('the password in %s is redacted, as an argument and as a setting', (text) => {
  const asArgument = { kind: 'stdio', command: 'db', args: [text], settings: [] };
  expect(describeLaunch(asArgument)).toBe(`db ${text.replace(KEY, '[secret]')}`);
  const asSetting = { ...asArgument, args: [], settings: [{ name: 'DB', value: text, secret: false }] };
  expect(createRedactor(asSetting)(`Bad password ${KEY}`)).toBe('Bad password [secret]');
});

test('a password is redacted with or without its escapes', () => {
  const redact = createRedactor({
    kind: 'stdio',
    command: 'db',
    args: ['sql://app:p=ss%2Fw@rd@db'],
    settings: [],
  });
  expect(redact('p=ss%2Fw@rd p=ss/w@rd')).toBe('[secret] [secret]');
});

test.each(['postgres', 'pw'])('the password %s is redacted in its address alone', (password) => {
  const launch = { kind: 'stdio', command: 'db', args: [`postgres://postgres:${password}@db`], settings: [] };
  expect(describeLaunch(launch)).toBe('db postgres://postgres:[secret]@db');
  expect(createRedactor(launch)(`${password}_query`)).toBe(`${password}_query`);
});

test('ordinary arguments are left alone', () => {
  const args = [
    '--root=/srv/reports/quarter-2027-first-draft',
    'https://tools.example/v1/mcp',
    '--max-tokens',
    '100000',
    '--auth-type',
    'service',
    '--no-auth',
    '/srv/files',
  ];
  expect(describeLaunch({ kind: 'stdio', command: 'files', args, settings: [] })).toBe(
    `files ${args.join(' ')}`,
  );
});
