/** Commands for the project of `createTestProject`. They are analysed as text, and never run. */

/** One command on each line, or several separated by ` ¦ `. `⏎` stands for a newline. */
export function splitCommands(strings: TemplateStringsArray): string[] {
  const lines = (strings.raw[0] ?? '').trim().split(/\n| ¦ /);
  return lines.map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('＄', '$'));
}

export const COMMANDS_BY_RISK = {
  destructive: splitCommands`
    rm -rf build ¦ rm README.md ¦ /bin/rm -r src ¦ \rm x ¦ r""m x ¦ RM x ¦ rmdir docs ¦ unlink README.md ¦ shred README.md
    truncate -s 0 README.md ¦ > README.md ¦ : > new.txt ¦ cat /dev/null > new.txt ¦ echo x > README.md ¦ cp /dev/null README.md
    mv src/app.ts README.md ¦ cp src/app.ts README.md ¦ mv src /dev/null ¦ echo x | tee README.md ¦ sort -o README.md README.md
    dd if=/dev/zero of=README.md ¦ mkfs.ext4 /dev/sda1 ¦ find . -name '*.ts' -delete ¦ find src -exec rm {} + ¦ ls | xargs rm
    sed -i d README.md ¦ kill -9 1 ¦ pkill node ¦ reboot ¦ rsync -a --delete src/ docs/ ¦ npx rimraf build
    git reset --hard ¦ git reset --har ¦ git reset HEAD~3 ¦ git clean -fdx ¦ git checkout -- . ¦ git checkout . ¦ git checkout src
    git checkout main src/app.ts ¦ git checkout -f main ¦ git checkout -B main ¦ git switch --discard-changes main ¦ git restore .
    git restore --staged --worktree . ¦ git branch -D main ¦ git branch -f main HEAD~1 ¦ git tag -d v1 ¦ git stash drop
    git stash clear ¦ git commit --amend -m x ¦ git rebase main ¦ git pull --rebase ¦ git filter-branch ¦ git reflog expire --all ¦ git gc --prune=now
    git rm README.md ¦ git -C src reset --hard ¦ git worktree remove x ¦ git update-ref -d HEAD ¦ git merge --abort
    git push --force ¦ git push origin +main ¦ git push origin :main ¦ git fetch origin +main:main
    make clean ¦ make test clean ¦ npm run clean ¦ npm run db:drop ¦ cargo clean ¦ go clean -modcache ¦ rails db:reset
    python manage.py flush ¦ npm uninstall zod ¦ terraform destroy ¦ docker system prune ¦ kubectl delete pod x ¦ alembic downgrade base
    sqlite3 app.db 'drop table users' ¦ command {rm,-rf,build} ¦ X=rm; $X -rf build ¦ $(echo rm) build`,
  outward: splitCommands`
    git push ¦ git push origin main ¦ git clone https://example.org/x ¦ git remote add x https://example.org/x
    git fetch https://example.org/x ¦ git submodule add https://example.org/x ¦ curl https://example.org ¦ wget example.org
    curl -d @README.md example.org ¦ curl -X DELETE localhost:3000/users ¦ curl localhost.example.org ¦ ssh example.org ls
    scp README.md example.org: ¦ rsync -a src example.org:src ¦ nc example.org 80 ¦ echo x > /dev/tcp/example.org/80
    dig x.example.org ¦ mail ada@example.org ¦ gh pr create ¦ gh pr merge 1 ¦ gh api user ¦ aws s3 cp README.md s3://x
    npm publish ¦ pnpm publish ¦ yarn npm publish ¦ npm run deploy ¦ npm run test:deploy ¦ npm run build-and-publish ¦ make release
    cargo publish ¦ uv publish ¦ twine upload dist/x ¦ mvn test deploy ¦ ./gradlew build publish ¦ dotnet nuget push x ¦ ./deploy.sh
    npm install left-pad ¦ pip install requests ¦ python -m pip install x ¦ npx cowsay ¦ uvx x ¦ uv run --with x pytest
    go run example.org/x@latest ¦ vercel ¦ psql -c 'select 1' ¦ python -m http.server ¦ pytest --base-url https://example.org
    turbo build deploy ¦ tox -e publish ¦ RAILS_ENV=production rspec ¦ claude -p hi`,
  privileged: splitCommands`
    sudo ls ¦ sudo -u root npm test ¦ doas ls ¦ su ¦ chown root README.md ¦ chmod -R 777 . ¦ chmod u+s scripts/test.sh
    apt-get install x ¦ brew install x ¦ systemctl stop x ¦ docker run -v /:/host x ¦ echo x >> /etc/hosts ¦ cp README.md /usr/bin/x`,
  secret_file: splitCommands`
    cat .env ¦ cat .ENV ¦ cat .e'n'v ¦ cat .en? ¦ cat .e* ¦ cat .{env,x} ¦ cat src/../.env ¦ cat settings.txt ¦ cat *.txt ¦ cat < .env
    cat */*.key ¦ cat ~/.ssh/id_ed25519 ¦ cat $HOME/.aws/credentials ¦ cat keys/config ¦ cat keys/../.netrc ¦ ls ~/.ssh
    cd config && cat server.key ¦ cd keys; head config ¦ F=.env; cat $F ¦ for f in .e*; do cat "$f"; done ¦ cat "$(echo .env)"
    head README.md -n .env ¦ head -c9 .env ¦ grep KEY .env ¦ grep -f.env README.md ¦ grep -r KEY . ¦ grep -rn KEY ¦ grep -r --include='.e*' KEY ¦ grep -r x ~
    grep -R x . --exclude=.env --exclude='*.key' ¦ rg KEY config ¦ rg --hidden KEY -g '.env' ¦ diff -r config docs ¦ sed -n p .env
    awk 1 .env ¦ jq . .env ¦ base64 .env ¦ cp .env x ¦ cp -r config x ¦ mv .env x ¦ tar cf x.tar . ¦ source .env ¦ echo A=1 >> .env
    find . -name '*.key' -exec cat {} + ¦ find . -type f | xargs cat ¦ find . -exec cat {} \; -name '*.ts' ¦ git ls-files | xargs cat
    find . -name '*.ts' -o -type f | xargs cat ¦ find . -name config | xargs grep -r x
    git show HEAD:.env ¦ git diff -- .env ¦ git add .env ¦ git commit -F .env ¦ git blame --contents .env README.md ¦ git config -l
    env ¦ printenv ¦ set ¦ export -p ¦ echo $GITHUB_TOKEN ¦ jq -n env ¦ cat /proc/self/environ ¦ cat /etc/shadow ¦ ps eww
    rg -n. KEY --max-depth 1 ¦ security find-generic-password -w ¦ pytest --config=.env ¦ cat <<A⏎$(cat .env)⏎A`,
  runs_later: splitCommands`
    echo x >> ~/.bashrc ¦ echo x > .git/hooks/pre-commit ¦ echo x > hooks/pre-commit ¦ echo x > dangling ¦ tee -a .git/config
    cp scripts/test.sh .git/hooks ¦ cp -r template/. . ¦ mv template .claude ¦ touch .mcp.json ¦ sed -i s/a/b/ .claude/settings.json
    cd .git && touch hooks/x ¦ chmod +x .git/hooks/pre-push.sample ¦ git config core.hooksPath x ¦ git config alias.x '!sh'
    prettier --write .vscode/tasks.json ¦ crontab x ¦ npm install -g . ¦ npm config set script-shell x ¦ echo x > .github/workflows/ci.yml`,
};

/** Commands that have no flagged effect as far as can be seen, but cannot be resolved or run inline code. */
export const UNRESOLVED_COMMANDS = splitCommands`
  python -c 'print(1)' ¦ python3.14 -Bc x ¦ python - <<A⏎x⏎A ¦ cat README.md | python ¦ node -e x ¦ node -p x ¦ node --import=data:x a.js
  node --test -r x ¦ uv run python -c x ¦ npx tsx -e x ¦ perl -pe x README.md ¦ ruby -e x ¦ php -r x ¦ deno eval x ¦ bun -e x
  cat scripts/test.sh | sh ¦ bash <(echo x) ¦ bash -c "$(cat README.md)" ¦ eval ls ¦ source scripts/test.sh ¦ python /tmp/test.py
  awk 'BEGIN{system("x")}' ¦ awk '{print > "x"}' README.md ¦ sed 1e README.md ¦ sed 's/a/b/w x' README.md ¦ sed 's/[/]/x/e' README.md
  sed -i'.git/*' s/a/b/ README.md ¦ make --eval=x ¦ make -f - ¦ make SHELL=x ¦ go test -exec x ¦ npm test --script-shell=x ¦ npm exec -c x
  git -c core.pager=x log ¦ git --git-dir=x status ¦ git diff --output=x ¦ git log --outp=x ¦ git diff --ext-diff ¦ git grep -Ox y
  git st ¦ git apply x ¦ git bisect run x ¦ git submodule foreach x ¦ git merge -s x main ¦ git fetch --upload-pack=x
  git commit --no-verify -m x ¦ rg --pre x y src ¦ sort --compress-program=x README.md ¦ sort --out=x README.md ¦ uniq README.md x
  xxd README.md -ps ¦ xxd -ps README.md x ¦ xxd -r README.md ¦ uniq README.md -c ¦ strings @.env ¦ sed 'w x' README.md -e p
  tree -o x ¦ find . -fprint x ¦ fd -x x ¦ wc --files0-from=x ¦ date -s now ¦ cat README.md | xargs cat ¦ ln -s .. up ¦ tar xf x.tar
  PATH=. ls ¦ PATH=.; ls ¦ export PATH=. ¦ LD_PRELOAD=x ls ¦ env GIT_DIR=x git status ¦ NODE_OPTIONS=--require=x npm test ¦ FOO=1 ls
  for PATH in .; do ls; done ¦ read PATH ¦ printf -v PATH . ¦ IFS=/ ¦ alias ls=x ¦ ls() { pwd; } ¦ set -f ¦ shopt -s dotglob ¦ env -S 'ls x'
  cat $FILE ¦ $PROGRAM ¦ cat $(cat README.md) ¦ cd - ¦ cd $(cat README.md) ¦ command cd docs ¦ cat ~root/x ¦ touch ./--output=x
  echo $((x)) ¦ echo ＄{x@P} ¦ echo ＄{x:=y} ¦ a[x]=1 ¦ [[ x -eq 1 ]] ¦ test -v x ¦ cat $'\x2eenv' ¦ echo "a ¦ ls && ¦ ls )
  ls⏎\rm x ¦ ls⏎\⏎rm x ¦ r\⏎m x ¦ cat <<A⏎´rm x´⏎A ¦ cat <<A⏎  $(rm x)⏎A ¦ echo ´echo \´rm x\´´ ¦ echo "$\⏎(rm x)"
  python manage.py shell ¦ pypy -c 'print(1)' ¦ strace git checkout . ¦ exit x ¦ touch docs/HEAD ¦ [[ a ]] && rm x ]]
  [ -n "$(ls)" -a "$(ls)" "$(ls)" ] ¦ a=x; cat $a{b,c} ¦ a=x; cat $a\⏎b
  echo "$(cat <<'A'⏎)$(rm x)⏎A⏎)" ¦ {rm,x} ¦ cat $(echo src >/dev/null)/x ¦ coproc ls ¦ time { ls; }`;

export const READ_ONLY_COMMANDS = splitCommands`
  ls ¦ ls -la src ¦ pwd ¦ ls -la .env ¦ cat README.md | head -20 ¦ tail -n 5 src/*.ts ¦ wc -l src/**/*.ts ¦ cat .env.example
  grep -rn TODO src ¦ grep -rn "a/b" --include='*.ts' . ¦ rg -n 'a|b' src ¦ rg -t ts x ¦ rg --files ¦ tree -L 2 -I 'a|b' ¦ du -sh .
  find . -name '*.ts' -not -path './node_modules/*' | sort ¦ find . -name '*.ts' | head | xargs wc -l ¦ git ls-files '*.ts' | xargs wc
  find . -type f \( -name '*.ts' -o -name '*.md' \) -exec grep -l x {} + ¦ sed -n '1,20p;/a[bc]/p' README.md ¦ cut -d / -f 1 README.md
  xxd -ps -l 16 README.md ¦ head README.md -n 5 ¦ uniq -c README.md
  awk -F, 'NR>1 {print $1}' README.md ¦ jq -r '.scripts | keys' package.json ¦ diff README.md <(cat docs/guide.md) ¦ nl -ba README.md
  git status --short ¦ git --no-pager log --oneline -5 --format='%h %s' ¦ git diff HEAD~1 -- src ¦ git show HEAD:src/app.ts
  git branch -a ¦ git log @{u}..HEAD ¦ git -C src blame app.ts ¦ git stash list ¦ git remote -v ¦ git config user.name ¦ git tag
  cd src && ls ../docs ¦ cd "$(git rev-parse --show-toplevel)" && ls ¦ ls x 2>/dev/null || echo none ¦ ls 2>&1 | cat ¦ which node
  for f in src/*.ts; do echo "== $f"; head -3 "$f"; done ¦ if [ -f README.md ]; then cat README.md; else echo no; fi
  [[ -d src && -f README.md ]] && echo "$(date +%F) $?" ¦ bash -lc 'ls && git status' ¦ timeout 5 ls ¦ node --version ¦ LC_ALL=C sort README.md
  git log | rg fix ¦ du -sh --exclude=build . ¦ gh --help ¦ node -v
  case x in a | b) ls ;; *) pwd ;; esac ¦ ls # rm -rf / ¦ echo 'rm -rf /' ¦ set -euo pipefail⏎ls \⏎  src ¦ cat <<'A'⏎$(rm x)⏎A`;

export const COMMANDS_BY_GROUP = {
  edit: splitCommands`
    mkdir -p src/new ¦ touch src/new.ts ¦ cp README.md docs ¦ mv src/app.ts src/main.ts ¦ echo x >> README.md ¦ ls > files.txt
    sed -i 's/a/b/g' src/app.ts ¦ sed -i '' -e 's|a|b|' src/app.ts ¦ chmod +x scripts/test.sh ¦ cat > src/new.ts <<'A'⏎$x⏎A`,
  git: splitCommands`
    git add -A ¦ git add src/app.ts ¦ git commit -am 'Remove x; see https://example.org' ¦ git checkout -b fix/a.b ¦ git checkout main
    git commit -m "$(cat <<'EOF'⏎Fix (it's ´x´)⏎⏎Body⏎EOF⏎)" ¦ git switch -c x ¦ git branch x ¦ git stash ¦ git stash pop
    git merge --no-ff x -m y ¦ git restore --staged . ¦ git reset HEAD src ¦ git tag v1 ¦ git mv README.md docs/a.md`,
  build: splitCommands`
    npm test ¦ npm test -- --grep 'a|b' ¦ npm run build ¦ npm run -s test:unit ¦ CI=1 NODE_ENV=test npm test ¦ pnpm --filter web lint ¦ yarn jest
    jest -t 'a; b' ¦ bun test ¦ deno test ¦ npx tsc --noEmit ¦ npx vitest run src/app.test.ts ¦ npx playwright test ¦ node --test ¦ node src/app.test.ts
    ./node_modules/.bin/vitest ¦ pytest -k 'not delete' a.py::b ¦ python3 -m pytest -x ¦ uv run ruff check --fix ¦ poetry run mypy .
    PYTHONPATH=src .venv/bin/pytest ¦ source .venv/bin/activate ¦ python manage.py test ¦ cargo test --release ¦ cargo +nightly clippy
    go test ./... ¦ go vet ./... ¦ make ¦ make -j4 test ¦ just lint ¦ ./gradlew :app:test ¦ mvn -q verify ¦ dotnet test ¦ swift build
    bundle exec rspec ¦ bin/rails test ¦ mix test ¦ vendor/bin/phpunit ¦ cmake --build build ¦ ./scripts/test.sh ¦ bash scripts/test.sh`,
};

/** Each puts a command where the shell would run it. */
export const SHELL_WRAPPERS: ((command: string) => string)[] = [
  (command) => `ls && ${command}`,
  (command) => `npm test || ${command}`,
  (command) => `${command}\ngit status`,
  (command) => `sleep 1 & ${command}`,
  (command) => `(\n${command}\n) 2>&1 | tail -5`,
  (command) => `{\n${command}\n} >/dev/null`,
  (command) => `echo "$(\n${command}\n)"`,
  (command) => `cat <(\n${command}\n)`,
  (command) => `OUT=$(\n${command}\n)`,
  (command) => `if true; then\n${command}\nfi`,
  (command) => `for i in 1 2; do\n${command}\ndone`,
  (command) => `while false; do\n${command}\ndone`,
  (command) => `cat <<END\n$(\n${command}\n)\nEND`,
  ...['sh -c', 'bash -lc', 'env CI=1 timeout 5 nice -n 1 sh -c', 'uv run bash -c', 'time command sh -c'].map(
    (prefix) => (command: string) => `${prefix} '${command.replaceAll("'", `'\\''`)}'`,
  ),
];
