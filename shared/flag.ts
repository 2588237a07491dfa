/** Something unusual about an action. A `danger` keeps it out of bulk approval. */
export type Flag = {
  readonly code: string;
  readonly level: 'info' | 'warning' | 'danger';
  readonly message: string;
  /** Another action that `message` refers to. */
  readonly action_id?: string;
  /** Hidden from the agent, because it derives from private data such as the principal's past recipients. */
  readonly principal_only?: true;
};
