/** Prints the login shell's environment and the system's root certificates as JSON. The app runs it under Node 26. */
import { getCACertificates } from 'node:tls';
import { shellEnv } from 'shell-env';

void shellEnv().then((environment) =>
  console.log(JSON.stringify({ environment, certificates: getCACertificates('system') })),
);
