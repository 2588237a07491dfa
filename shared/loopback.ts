const LOOPBACK = /^(?:localhost|127(?:\.(?:25[0-5]|2[0-4]\d|1?\d?\d)){3}|::1|\[::1\])$/;

/** Whether a host, bare or as a URL gives it, is this computer. Only then may a connection go without TLS. */
export function isLoopbackHost(host: string): boolean {
  return LOOPBACK.test(host);
}
