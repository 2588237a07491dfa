/** Effects that a program's name does not show, and routine commands that resemble them. No command is run. */
import { expect, test } from 'vitest';
import { findBlockingReason } from '../../../../shared/providers/host/analysis.ts';
import { splitCommands } from './testing/commands.ts';
import { createTestProject, writeFiles } from './testing/project.ts';

const BLOCKED_COMMANDS = {
  'a search whose option takes the apparent pattern as its value': splitCommands`
    grep -r --context 3 -v src ¦ grep -r --max-c 9 -v src ¦ rg --hidden --context-separator x -v src`,
  'a search or comparison that reaches a secret file': splitCommands`
    rgrep KEY ¦ ag KEY ¦ rg KEY -g '**/*.{ts,key}' ¦ git diff config ../notes ¦ git show 'HEAD:.e*' ¦ git grep KEY -- '.en?'
    git add '.e*' ¦ cat .env~ ¦ cat .env_backup ¦ cat .flaskenv ¦ npm run env ¦ dotenv list ¦ make -p ¦ wc .env`,
  'a write through a path that an earlier part creates': splitCommands`
    cp -a hooks h && echo x > h/pre-commit ¦ mv README.md b; echo x > b ¦ mv README.md b; mv package.json b
    mv src b; echo x > b/app.ts ¦ mkdir d; echo x > d/config.toml; mv d .cargo`,
  'an option or a script that discards content': splitCommands`
    mv src ../notes ¦ sed -i 's/.*//' README.md ¦ sed -i /./d README.md ¦ sed -i '2,$d' README.md ¦ sed -i q README.md
    gcc -o README.md a.c ¦ pytest --junitxml=README.md ¦ npx vite build --outDir src --emptyOutDir ¦ sponge README.md
    python -m json.tool package.json README.md ¦ python -m venv --clear src ¦ gfind . -delete ¦ grm x`,
  'a destructive or outward task under another spelling': splitCommands`
    make mrproper ¦ make test-resetdb ¦ make test-staging ¦ make install-test ¦ rake db:test:load ¦ rails d model x ¦ mvn clean
    mvn clean deploy ¦ cmake --build build --target deploy ¦ dotnet build -t:Publish ¦ dotnet build -p:DeployOnBuild=true
    ./gradlew build --scan ¦ rails db:migrate RAILS_ENV=production ¦ curl localhost:3000/users/delete ¦ gh pr view -R example.org/a/b`,
  'a build tool that runs given or downloaded code': splitCommands`
    npx black ¦ uvx jest ¦ deno test npm:x ¦ mvn org.example:plugin:test ¦ conda install x ¦ npm audit fix ¦ cargo test-x
    echo x | pytest --pdb ¦ echo x | gcc -x c - ¦ pylint --init-hook=x a.py ¦ npx rollup -p 'a={}' ¦ sbt 'eval test'
    make test PYTHON=x ¦ go build -ldflags=-extld=x ¦ dotnet build -p:PreBuildEvent=x ¦ tox exec -- x ¦ ruby3.3 -ex ¦ bun run -e x
    RUSTFLAGS='-C linker=x' cargo build ¦ python -W error::a.b -m pytest ¦ sed '1a x⏎w y' README.md ¦ sed '1a\\\⏎w y' README.md`,
  'a file that a CI service, an editor or a shell runs later': splitCommands`
    touch Jenkinsfile ¦ touch .travis.yml ¦ touch .github/actions/a/action.yml ¦ touch .idea/workspace.xml ¦ touch .zed/tasks.json
    touch .venv/bin/activate ¦ touch mise.local.toml ¦ touch .gdbinit ¦ touch .lintstagedrc`,
  "a framework's secret settings": splitCommands`
    cat local.settings.json ¦ cat api/appsettings.Production.json ¦ cat wp-config.php ¦ cat android/key.properties
    cat secrets.dev.yaml ¦ cat serviceAccountKey.json ¦ cat cypress.env.json ¦ cat terraform.tfstate.backup`,
  "a change to an agent's instructions": splitCommands`
    echo x >> CLAUDE.md ¦ touch src/AGENTS.md ¦ cp README.md GEMINI.md ¦ touch .cursorrules ¦ touch CLAUDE.local.md
    touch .github/copilot-instructions.md ¦ touch .clinerules/a.md ¦ touch .github/instructions/a.instructions.md`,
  'a directory stack that is unknown or leads to a secret file': splitCommands`
    popd ¦ pushd ¦ pushd +1 ¦ pushd -n src ¦ pushd src && popd +1 ¦ pushd src && popd && popd ¦ pushd src && cd lib && popd
    pushd keys && cat config ¦ pushd src && popd && cat settings.txt ¦ pushd src; cat settings.txt`,
  'a substitution that may be more than a revision': splitCommands`
    cat $(git merge-base a b)/x ¦ git diff $(git merge-base a b)../x ¦ git diff $(git merge-base a b; cat README.md)
    git log --grep $(git merge-base a b) --grep --output=x ¦ git show $(git merge-base a b):.env
    git diff $(git merge-base a b) -- .env ¦ git diff $(git merge-base a b 2>&1) ¦ git diff $(PATH=. git merge-base a b)`,
};

const ROUTINE_COMMANDS = splitCommands`
  npm test | tail; echo ＄{PIPESTATUS[0]} ¦ git commit -F - <<'EOF'⏎Fix⏎EOF ¦ git symbolic-ref --short HEAD ¦ git diff -- 'src/*'
  rg -n x -g '*.{ts,tsx}' ¦ rg x --glob '**/*.ts' ¦ grep -rn --color x src ¦ git ls-files src | xargs wc -l ¦ find . -type f -exec wc -l {} +
  sed -i '1i import x' src/app.ts ¦ sed -i '3a\x' src/app.ts ¦ sed -i /x/d src/app.ts ¦ sed -i 2,4d src/app.ts ¦ mv src/app.ts src/b.ts && npm test
  python -W error -m pytest ¦ python manage.py test login ¦ cat package.json | python3 -m json.tool ¦ uvx ruff check
  RUSTFLAGS="-D warnings" cargo build ¦ go env GOPATH ¦ go tool cover -func=c.out ¦ npx esbuild src/app.ts --outfile=build/app.js
  java -version ¦ mvn clean test ¦ mvn -pl core -am test ¦ ./gradlew clean build --console plain ¦ ./gradlew spotlessApply
  ruby -Itest test/a_test.rb ¦ ruby -c a.rb ¦ bundle exec rspec -e "adds a line" ¦ php -l a.php
  dotnet --info ¦ dotnet list package ¦ dotnet test --logger "console;verbosity=detailed"
  git checkout release/1.2.x ¦ gradle clean build ¦ mvn -B clean verify ¦ mvn spotless:apply ¦ cat CLAUDE.md ¦ cat appsettings.json
  pushd src && npm test && popd ¦ pushd src >/dev/null && ls ¦ python tests/test_migrate.py ¦ turbo build lint
  git diff $(git merge-base HEAD origin/main) -- src ¦ git log --oneline "$(git merge-base main HEAD)"..HEAD`;

test.each(Object.entries(BLOCKED_COMMANDS))('no rule covers %s', async (_kind, commands) => {
  const { analyseParts } = createTestProject();
  for (const command of commands)
    expect.soft((await analyseParts(command)).some(findBlockingReason), command).toBe(true);
});

test('the routine commands of each ecosystem are in a group', async () => {
  const { analyseParts } = createTestProject();
  const linuxCommands = process.platform === 'linux' ? ['make -j$(nproc) test'] : [];
  for (const command of [...ROUTINE_COMMANDS, ...linuxCommands])
    expect
      .soft(
        (await analyseParts(command)).filter((part) => !part.group),
        command,
      )
      .toEqual([]);
});

test('a task that migrates, seeds or applies is in no group', async () => {
  const { analyseParts } = createTestProject();
  const commands = splitCommands`
    npm run migrate:test ¦ pnpm test:seed ¦ make test-apply ¦ just build-deployment ¦ ./gradlew flywayMigrateTest
    rake db:test:prepare ¦ ./scripts/migrate-test.sh ¦ bash scripts/test.sh apply ¦ turbo build migrate
    cmake --build build --target migrate ¦ uv run make migration-check ¦ tox -e test-migrate`;
  for (const command of commands)
    expect.soft((await analyseParts(command)).at(-1)?.group, command).toBeUndefined();
});

test('a name with an extension is checked out as a branch only if the repository has that branch', async () => {
  const { root, analyseParts } = createTestProject();
  writeFiles(root, { '.git/refs/heads/fix/next.js': 'a\n', '.git/packed-refs': 'a refs/tags/v1.beta\n' });
  for (const name of ['fix/next.js', 'v1.beta'])
    expect(await analyseParts(`git checkout ${name}`)).toMatchObject([{ group: 'git' }]);
  expect(await analyseParts('git checkout src/next.js')).toMatchObject([
    { risks: [{ code: 'destructive' }] },
  ]);
});

test("a repository's settings are secret only when a remote URL has credentials", async () => {
  const { root, analyseParts } = createTestProject();
  const commands = ['git remote -v', 'git config remote.origin.url', 'cat .git/config', 'grep -r url .git'];
  for (const [url, expectedCodes] of [
    ['https://ada@example.org/shop', []],
    ['https://ada:password@example.org/shop', ['secret_file']],
  ] as const) {
    writeFiles(root, { '.git/config': `[remote "origin"]\n\turl = ${url}\n` });
    for (const command of commands) {
      const risks = (await analyseParts(command)).flatMap((part) => part.risks ?? []);
      expect(
        risks.map(({ code }) => code),
        command,
      ).toEqual(expectedCodes);
    }
  }
});
