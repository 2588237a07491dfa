export type HtmlLink = {
  readonly text: string;
  /** Resolved against the `<base>`, if there is one. */
  readonly target: string;
  /** Its text, or the user name in its target, names another site than the one that it opens. */
  readonly misleading: boolean;
};

/** What the main process found in an HTML body. Both the flags and the preview's lists come from it. */
export type HtmlInspection = {
  readonly visibleText: string;
  readonly hiddenTexts: readonly string[];
  readonly imageTexts: readonly string[];
  readonly links: readonly HtmlLink[];
  /** The addresses of pictures and style sheets, `cid:` ones included. */
  readonly resources: readonly string[];
  readonly baseUrl: string | null;
  readonly formTargets: readonly string[];
  /** Such as "a script" or "a frame". */
  readonly activeContent: readonly string[];
  /** The limit that stopped the inspection, whose lists are then incomplete; otherwise null. */
  readonly exceededLimit: string | null;
};

/** Returns the Content-ID that a `cid:` URL names (RFC 2392), or null for any other URL. */
export function parseContentId(url: string): string | null {
  const encoded = /^\s*cid:(.*\S)/i.exec(url)?.[1];
  if (encoded === undefined) return null;
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}
