const SECRET_FILE_NAMES = [
  /^\.env(?:[._-].+|~)?$|\.env$|^\.dev\.vars$|^\.(?:envrc|flaskenv)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:_[\w-]+)?$/,
  /\.(?:key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate)$|key[\w.-]{0,40}\.pem$/,
  /^[._](?:netrc|pgpass|npmrc|pypirc|htpasswd|git-credentials|vault-token|s3cfg|terraformrc|my\.cnf)$/,
  /^\.?(?:credentials|secrets?)\.(?:json|ya?ml|toml|ini|properties|txt|tfvars)$/,
  /^(?:client_secret|service[_-]account).*\.json$|^kubeconfig$/,
  /^serviceaccountkey\.json$|firebase-adminsdk.*\.json$|^credentials\.tfrc\.json$|\.env\.json$/,
  /^secrets?\.[\w-]+\.(?:json|ya?ml|toml)$|\.secrets?(?:\.(?:json|ya?ml|toml))?$|^\.dev\.vars\./,
  /\.(?:publishsettings|pubxml\.user|keytab|ovpn|tfstate\.backup)$/,
  /^\.(?:dockercfg|boto|sentryclirc|databrickscfg|renviron|pg_service\.conf|mylogin\.cnf)$/,
  // The files in which frameworks keep connection strings and signing passwords.
  /^local[._]settings\.(?:json|py|php)$|^appsettings\.(?:local|production|staging)\.json$|^wp-config\.php$/,
  /^(?:key|keystore|signing)\.properties$|^application-(?:local|secrets?)\.(?:properties|ya?ml)$/,
];
const SECRET_FILE_PATHS =
  /(?:^|\/)(?:\.aws\/credentials|\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml|\.?composer\/auth\.json)$/;
const TEMPLATE_NAME = /[._-](?:example|sample|template|dist|defaults?|schema)\b|^(?:example|sample)\./;
const MAX_NAME_CHARACTERS = 255;

/** Whether a file at `path` holds credentials by convention. Templates such as `.env.example` do not. */
export function isSecretFile(path: string): boolean {
  const normalisedPath = path.replaceAll('\\', '/').toLowerCase();
  const name = normalisedPath.slice(normalisedPath.lastIndexOf('/') + 1);
  if (name.length > MAX_NAME_CHARACTERS || TEMPLATE_NAME.test(name)) return false;
  return SECRET_FILE_PATHS.test(normalisedPath) || SECRET_FILE_NAMES.some((pattern) => pattern.test(name));
}
