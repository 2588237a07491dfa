import './reading-grants.css';
import { useState, type ReactNode } from 'react';
import { listGrantEntries } from '../../../shared/accounts/account.ts';
import { SENDER_GRANT, type MailGrant } from '../../../shared/agents/mail-grant.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { useCall } from '../../bridge.ts';
import { Checkbox, Text, TextField } from '../../ui/index.ts';
import type { GrantsProps } from '../views.ts';

const DEFAULT_LIMITS = { mailboxes: ['INBOX'], max_age_days: 30 };

interface ListFieldProps {
  readonly label: string;
  readonly placeholder: string;
  readonly entries: readonly string[] | undefined;
  readonly error?: string;
  readonly onChange: (entries: string[] | undefined) => void;
}

function ListField({ entries, error, onChange, ...rest }: ListFieldProps): ReactNode {
  const [text, setText] = useState(entries?.join(', ') ?? '');
  const [isEditing, setEditing] = useState(false);
  return (
    <TextField
      {...rest}
      value={text}
      error={isEditing ? undefined : error}
      onFocus={() => setEditing(true)}
      onBlur={() => setEditing(false)}
      onChange={(next) => {
        setText(next);
        const parsed = next.split(',').flatMap((entry) => entry.trim() || []);
        onChange(parsed.length > 0 ? parsed : undefined);
      }}
    />
  );
}

interface LimitFieldsProps {
  readonly grant: MailGrant;
  readonly onChange: (grant: MailGrant) => void;
}

function LimitFields({ grant, onChange }: LimitFieldsProps): ReactNode {
  const invalidSender = grant.senders?.find((sender) => !SENDER_GRANT.test(sender));
  return (
    <div
      className="mail-limits"
      role="group"
      aria-label={`Limits for ${markHiddenCharacters(grant.account)}`}
    >
      <ListField
        label="Mailboxes"
        placeholder="All"
        entries={grant.mailboxes}
        onChange={(mailboxes) => onChange({ ...grant, mailboxes })}
      />
      <ListField
        label="Senders"
        placeholder="Anyone, or *@example.org"
        entries={grant.senders}
        error={invalidSender && `“${markHiddenCharacters(invalidSender)}” is not an address or *@domain.`}
        onChange={(senders) => onChange({ ...grant, senders })}
      />
      <TextField
        label="Days back"
        placeholder="Any"
        inputMode="numeric"
        value={String(grant.max_age_days ?? '')}
        onChange={(text) => {
          if (/^([1-9]\d{0,3})?$/.test(text)) onChange({ ...grant, max_age_days: Number(text) || undefined });
        }}
      />
    </div>
  );
}

/** Which accounts an agent may search and read. */
export function ReadingGrants({ value, onChange }: GrantsProps): ReactNode {
  const connected =
    useCall('accounts.list').data?.find(({ provider }) => provider === 'mail')?.accounts ?? [];
  const grants = value.read_mail ?? [];
  // `*` and disconnected accounts must be as visible as the others.
  const [initialNames] = useState(grants.map(({ account }) => account));
  const names = [...new Set([...connected.map(({ name }) => name), ...initialNames])];

  function setGranted(account: string, isGranted: boolean): void {
    const others = grants.filter((grant) => grant.account !== account);
    if (!isGranted) return onChange({ ...value, read_mail: others });
    // Reading an account also needs the grant to use it.
    const usable = listGrantEntries(value, 'mail', connected);
    const isUsable = account === '*' || usable.includes('*') || usable.includes(account);
    onChange({
      ...value,
      ...(!isUsable && { accounts: { ...value.accounts, mail: [...usable, account] } }),
      read_mail: [...others, { account, ...DEFAULT_LIMITS }],
    });
  }

  function renderAccount(account: string): ReactNode {
    const grant = grants.find((entry) => entry.account === account);
    return (
      <div key={account} className="stack-tight">
        <Checkbox
          label={
            account === '*' ? (
              'Read every other mail account'
            ) : (
              <>
                Read <Text>{account}</Text>
              </>
            )
          }
          hint={
            !grant &&
            grants.some((entry) => entry.account === '*') &&
            'Covered by “every other”. Tick it to give it limits of its own.'
          }
          checked={grant !== undefined}
          onChange={(isGranted) => setGranted(account, isGranted)}
        />
        {grant && (
          <LimitFields
            grant={grant}
            onChange={(next) =>
              onChange({ ...value, read_mail: grants.map((entry) => (entry === grant ? next : entry)) })
            }
          />
        )}
      </div>
    );
  }

  if (names.length === 0) return null;
  return (
    <fieldset className="stack-tight">
      <legend className="field-label">May search and read mail</legend>
      {names.map(renderAccount)}
      <p className="small muted">
        It reads without asking, except for sign-in codes and reset links. Nothing is marked as read.
      </p>
    </fieldset>
  );
}
