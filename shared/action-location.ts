/** Where an action ran: the root of its project, and the branch that was checked out. */
export type ActionLocation = { readonly project: string; readonly branch: string | null };
