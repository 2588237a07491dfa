import { Plus, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { isSecretName } from '../../../shared/providers/mcp/secret-names.ts';
import { SECRET_MASK, serverNameSchema, type ServerSetting } from '../../../shared/providers/mcp/servers.ts';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Button,
  Callout,
  CancelButton,
  Checkbox,
  Dialog,
  Disclosure,
  ErrorNote,
  IconButton,
  Segmented,
  TextArea,
  TextField,
} from '../../ui/index.ts';
import { parseServerConfig } from '../../../shared/providers/mcp/server-config.ts';
import {
  BLANK_FORM,
  findPlaceholders,
  listFormPlaceholders,
  toForm,
  toLaunch,
  type ServerForm,
} from '../../../shared/providers/mcp/server-form.ts';
import { OAuthFields } from './oauth-fields.tsx';

const KINDS = [
  { value: 'stdio', label: 'A command on this computer' },
  { value: 'http', label: 'An address' },
] as const;

interface Props {
  /** The server that is given a new command, address or secret. */
  readonly changing?: string;
  readonly initialForm?: ServerForm;
  readonly onClose: () => void;
}

/** Opens once the server's stored settings have loaded. */
export function ChangeServerDialog({
  name,
  onClose,
}: {
  readonly name: string;
  readonly onClose: () => void;
}): ReactNode {
  const { data: launch, isFetchedAfterMount } = useCall('servers.get-launch', { name });
  if (!isFetchedAfterMount) return null;
  return (
    <ServerDialog
      changing={name}
      initialForm={launch ? toForm(name, launch) : BLANK_FORM}
      onClose={onClose}
    />
  );
}

export function ServerDialog({ changing, initialForm = BLANK_FORM, onClose }: Props): ReactNode {
  const [form, setForm] = useState(initialForm);
  const [pastedForms, setPastedForms] = useState<readonly ServerForm[]>([]);
  const [pasted, setPasted] = useState('');
  const [formError, setFormError] = useState<unknown>();
  const save = useCommand(changing ? 'servers.change' : 'servers.add', {
    onSuccess: onClose,
    inlineError: true,
  });
  const updateFields = (change: Partial<ServerForm>): void => setForm({ ...form, ...change });

  function runAndShowError(callback: () => void): void {
    try {
      setFormError(undefined);
      callback();
    } catch (error) {
      setFormError(error);
    }
  }
  function submitForm(): void {
    save.mutate({
      name: changing ?? parseOrRefuse(serverNameSchema, form.name, 'name'),
      launch: toLaunch(form),
    });
  }
  function applyPastedConfig(): void {
    const forms = parseServerConfig(pasted);
    setPastedForms(forms);
    setForm(forms[0] ?? form);
    setPasted('');
  }

  return (
    <Dialog
      wide
      title={changing ? `Change ${changing}` : 'Add an MCP server'}
      busy={save.isPending}
      onClose={onClose}
      onSubmit={() => runAndShowError(submitForm)}
      footer={
        <>
          <CancelButton />
          <Button type="submit" variant="primary" busy={save.isPending}>
            {form.kind === 'http' ? 'Connect and list tools' : 'Start and list tools'}
          </Button>
        </>
      }
    >
      <ErrorNote error={formError ?? save.error} />
      {save.isPending && form.kind === 'http' && (
        <Callout role="status">If your browser opens, finish the sign-in there.</Callout>
      )}
      <Disclosure title="Paste a configuration from the server’s README">
        <TextArea
          mono
          hideLabel
          label="Configuration"
          rows={5}
          placeholder='{"mcpServers": {…}}'
          value={pasted}
          onChange={setPasted}
        />
        <div>
          <Button small disabled={pasted === ''} onClick={() => runAndShowError(applyPastedConfig)}>
            Fill in the form
          </Button>
        </div>
      </Disclosure>
      {pastedForms.length > 1 && (
        <div className="row wrap" role="group" aria-label="Servers in the configuration">
          <span className="muted">The configuration has {pastedForms.length} servers. Fill in:</span>
          {pastedForms.map((pastedForm, index) => (
            <Button key={index} small onClick={() => setForm(pastedForm)}>
              {pastedForm.name || `Server ${index + 1}`}
            </Button>
          ))}
        </div>
      )}
      {form.unsupportedKeys.length > 0 && (
        <Callout tone="warning">
          Not supported, and left out: {form.unsupportedKeys.join(', ')}. Enter any variables or headers
          below.
        </Callout>
      )}
      {changing ? (
        <p className="muted">
          Stored secrets are masked as {SECRET_MASK}, and kept unless you replace them. So are your choices
          for its tools.
        </p>
      ) : (
        <TextField
          mono
          required
          label="Name"
          placeholder="files"
          value={form.name}
          onChange={(name) => updateFields({ name })}
        />
      )}
      <Segmented
        label="How it is reached"
        value={form.kind}
        options={KINDS}
        onChange={(kind) => updateFields({ kind })}
      />
      {form.kind === 'http' ? (
        <TextField
          mono
          required
          label="Address"
          placeholder="https://mcp.example/mcp"
          value={form.url}
          onChange={(url) => updateFields({ url })}
        />
      ) : (
        <>
          <TextField
            mono
            required
            label="Command"
            placeholder="npx"
            hint="It runs as you, with no shell."
            value={form.command}
            onChange={(command) => updateFields({ command })}
          />
          <TextArea
            mono
            label="Arguments"
            hint="One on each line, without quotes."
            spellCheck={false}
            value={form.args}
            onChange={(args) => updateFields({ args })}
          />
          <TextField
            mono
            label="Working directory"
            placeholder="Optional"
            value={form.cwd}
            onChange={(cwd) => updateFields({ cwd })}
          />
        </>
      )}
      <Settings
        noun={form.kind === 'http' ? 'header' : 'variable'}
        rows={form.settings}
        onChange={(settings) => updateFields({ settings })}
      />
      {form.kind === 'http' && (
        <OAuthFields fields={form.oauth} onChange={(oauth) => updateFields({ oauth })} />
      )}
      <PlaceholderFields form={form} onChange={(placeholderValues) => updateFields({ placeholderValues })} />
    </Dialog>
  );
}

interface PlaceholderFieldsProps {
  readonly form: ServerForm;
  readonly onChange: (values: ServerForm['placeholderValues']) => void;
}

function PlaceholderFields({ form, onChange }: PlaceholderFieldsProps): ReactNode {
  return listFormPlaceholders(form).map((placeholder) => {
    const isSecret =
      isSecretName(placeholder) ||
      form.settings.some(({ secret, value }) => secret && value.includes(placeholder));
    return (
      <TextField
        key={placeholder}
        mono
        required
        label={`Value for ${placeholder}`}
        type={isSecret ? 'password' : 'text'}
        value={form.placeholderValues[placeholder] ?? ''}
        onChange={(value) => onChange({ ...form.placeholderValues, [placeholder]: value })}
      />
    );
  });
}

interface SettingsProps {
  readonly noun: 'header' | 'variable';
  readonly rows: readonly ServerSetting[];
  readonly onChange: (rows: readonly ServerSetting[]) => void;
}

/** The value is the mask of a stored secret or a placeholder, so there is nothing to hide. */
function isSubstitute(value: string): boolean {
  return value === SECRET_MASK || findPlaceholders(value).includes(value.replace(/^Bearer /, ''));
}

function Settings({ noun, rows, onChange }: SettingsProps): ReactNode {
  return (
    <fieldset className="stack">
      <legend className="field-label">{noun === 'header' ? 'Headers' : 'Environment variables'}</legend>
      {rows.map((row, index) => {
        const updateFields = (change: Partial<ServerSetting>): void =>
          onChange(rows.with(index, { ...row, ...change }));
        const rowLabel = `${noun} ${index + 1}`;
        return (
          <div key={index} className="tool-setting">
            <TextField
              mono
              hideLabel
              label={`Name of ${rowLabel}`}
              placeholder={noun === 'header' ? 'Authorization' : 'API_KEY'}
              value={row.name}
              onChange={(name) => updateFields({ name })}
            />
            <TextField
              mono
              hideLabel
              label={`Value of ${rowLabel}`}
              type={row.secret && !isSubstitute(row.value) ? 'password' : 'text'}
              value={row.value}
              onChange={(value) => updateFields({ value })}
            />
            <Checkbox label="Secret" checked={row.secret} onChange={(secret) => updateFields({ secret })} />
            <IconButton
              small
              icon={X}
              label={`Remove ${rowLabel}`}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <div className="row">
        <Button small icon={Plus} onClick={() => onChange([...rows, { name: '', value: '', secret: true }])}>
          Add a {noun}
        </Button>
        <p className="small muted">
          All are stored encrypted. A secret is also blanked out of the server’s answers.
        </p>
      </div>
    </fieldset>
  );
}
