/** The hosts from which each package manager downloads by default. */
export const REGISTRY_HOSTS_BY_NAME: Readonly<Record<string, readonly string[]>> = {
  npm: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  JSR: ['jsr.io', 'npm.jsr.io'],
  PyPI: ['pypi.org', 'files.pythonhosted.org'],
  conda: ['conda.anaconda.org', 'repo.anaconda.com'],
  Cargo: ['crates.io', 'index.crates.io', 'static.crates.io'],
  Go: ['proxy.golang.org', 'sum.golang.org'],
  RubyGems: ['rubygems.org', 'index.rubygems.org'],
  Maven: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'services.gradle.org'],
  NuGet: ['api.nuget.org'],
  Packagist: ['repo.packagist.org'],
};

export const REGISTRY_HOSTS = Object.values(REGISTRY_HOSTS_BY_NAME).flat();

const GIT_HOST =
  /(?:^|\.)(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|sr\.ht|dev\.azure\.com)(?::\d+)?$|^(?:git|gitlab|github|gitea|forgejo)\.|:(?:22|9418)$/;

/** Whether `host` probably accepts pushes, judging by its name or its port. */
export function isGitHost(host: string): boolean {
  return GIT_HOST.test(host);
}
