/** Whether GitHub Actions would run this file, as a workflow or as one of the repository's own actions. */
export function isWorkflowPath(path: string): boolean {
  return /^\.github\/(?:workflows|actions)(?:\/|$)/i.test(path);
}
