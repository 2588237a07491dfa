import './button.css';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Spinner } from './states.tsx';

export interface ButtonProps extends Omit<ComponentProps<'button'>, 'className'> {
  readonly variant?: 'default' | 'primary' | 'danger' | 'ghost';
  readonly small?: boolean;
  readonly icon?: LucideIcon;
  /** Shows a spinner and ignores presses, but keeps the focus. */
  readonly busy?: boolean;
}

export function Button({
  variant = 'default',
  small,
  icon: Icon,
  busy,
  onClick,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-variant={variant}
      data-small={small || undefined}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  ...rest
}: ButtonProps & { readonly icon: LucideIcon; readonly label: string }): ReactNode {
  return <Button variant="ghost" aria-label={label} title={label} data-icon-only {...rest} />;
}

/** A button that reads as a link inside a sentence. */
export function LinkButton(props: Omit<ComponentProps<'button'>, 'className'>): ReactNode {
  return <button type="button" className="link-button" {...props} />;
}
