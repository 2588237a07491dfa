/**
 * What the person's system says about reaching the outside. A desktop app inherits neither the login shell's
 * environment nor the system's trust store, so the desktop installs a source for both. Plain Node has its own.
 */
export interface SystemSettings {
  /** The login shell's variables, overridden by those that the app was started with. */
  readonly environment: NodeJS.ProcessEnv;
  /** Every trusted root certificate, as PEM. If absent, Node's own list applies. */
  readonly certificates?: readonly string[];
}

export interface SystemSource {
  readonly getSettings: () => Promise<SystemSettings>;
  /** The operating system's proxy for `url` as a PAC result, such as `PROXY host:8080; DIRECT`. */
  readonly resolveProxy: (url: string) => Promise<string>;
}

let source: SystemSource = {
  getSettings: async () => ({ environment: process.env }),
  resolveProxy: async () => 'DIRECT',
};

export function setSystemSource(next: SystemSource): void {
  source = next;
}

export function getSystemSource(): SystemSource {
  return source;
}

const INHERITED_VARIABLE = /^(path|(https?|all|no)_proxy|node_extra_ca_certs|ssl_cert_(file|dir))$/i;

/** The variables with which a child process finds programs and reaches the network as it would from a terminal. */
export async function getChildEnvironment(): Promise<Record<string, string>> {
  const { environment } = await source.getSettings();
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value !== undefined && INHERITED_VARIABLE.test(name) ? [[name, value]] : [],
    ),
  );
}
