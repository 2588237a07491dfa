/** Which variables change what a program does. */

const HARMLESS_VARIABLE =
  /^(?:CI|TZ|LANG|LC_[A-Z]+|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|GIT_TERMINAL_PROMPT|GIT_OPTIONAL_LOCKS)$/;
const HARMLESS_ASSIGNMENT =
  /^(?:(?:GIT_|GH_)?PAGER=(?:cat)?|GIT_EDITOR=(?:true|:)|RUST(?:DOC)?FLAGS=(?: ?-[ADW] ?[a-z_:-]+)+|GOFLAGS=-mod=[a-z]+|NODE_OPTIONS=(?: ?--(?:max-old-space-size=\d+|experimental-vm-modules|no-warnings|enable-source-maps))+)$/;
/** The gate checks the mission and the account that the remote helper names. An empty value would leave a mission. */
const GATE_ASSIGNMENT = /^COUNTERSIGN_(?:MISSION|ACCOUNT)=\w[\w.@:-]*$/;
/** They choose the programs, libraries, settings or servers that a command uses, or how the shell reads it. */
const CONTROL_VARIABLE =
  /^(?:LD_|DYLD_|GIT_|BASH|ZSH|XDG_|SSH_|SSL_|LESS|HIST|PS\d|PERL5|PIP_|UV_|YARN_|DOCKER_|KUBE|AWS_|COUNTERSIGN|GLOB|POSIXLY|(?:IFS|ENV|HOME|PWD|OLDPWD|SHELL|ZDOTDIR|TMPDIR|CC|CXX|RM|GO|NODE|NPM|CARGO|PIP|PYTHON|PYTEST|LD|AR|MAKE|MAKEFILES|VISUAL|BROWSER|RANDOM|SRANDOM|SECONDS|LINENO|OPTIND|E?UID|PPID|REPLY|_|(?:READ)?NULLCMD|RUSTC|PYTHON(?:STARTUP|INSPECT|WARNINGS|BREAKPOINT))$)|^(?:PATH|path|[cf]d?path|CDPATH|FPATH)$|(?:PAGER|EDITOR|PROXY|OPTS?|OPTIONS|FLAGS|WRAPPER|RUNNER|COMMAND|CMD|REGISTRY|_HOME|PRELOAD|ASKPASS)$|_proxy$|CONFIG_|_CONFIG$|^npm_config_/;
const SECRET_VARIABLE =
  /SECRET|TOKEN|PASS|CREDENTIAL|PRIVATE|AUTH(?!OR)|(?:^|_)(?:API)?KEY|DATABASE_URL|_DSN$/i;
const PUBLIC_VARIABLE =
  /^(?:PATH|SHELL|USER|LOGNAME|HOSTNAME|OSTYPE|TMPDIR|RANDOM|SECONDS|VIRTUAL_ENV|NODE_ENV|PYTHONPATH|GOPATH|JAVA_HOME|PIPESTATUS\[\d\]|[?$!#])$/;

export function isHarmlessAssignment(name: string, value: string): boolean {
  return (
    (HARMLESS_VARIABLE.test(name) && /^[\w./+-]*$/.test(value) && !/^\/|\.\./.test(value)) ||
    [HARMLESS_ASSIGNMENT, GATE_ASSIGNMENT].some((pattern) => pattern.test(`${name}=${value}`))
  );
}

export function isControlVariable(name: string): boolean {
  return CONTROL_VARIABLE.test(name);
}

export function isSecretVariable(name: string): boolean {
  return SECRET_VARIABLE.test(name);
}

/** Its value can be printed. */
export function isPublicVariable(name: string): boolean {
  return PUBLIC_VARIABLE.test(name) || HARMLESS_VARIABLE.test(name);
}
