export const GITHUB_ORIGIN = 'https://github.com';

export function getApiBaseUrl(origin: string): string {
  return origin === GITHUB_ORIGIN || origin.endsWith('.ghe.com')
    ? origin.replace('//', '//api.')
    : `${origin}/api/v3`;
}
