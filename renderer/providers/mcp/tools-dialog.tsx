import { useState, type ReactNode } from 'react';
import type { ToolChoice, ToolView } from '../../../shared/providers/mcp/servers.ts';
import { truncateToLine } from '../../../shared/text/arguments.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { useCommand } from '../../bridge.ts';
import { Badge, Button, Callout, formatPlural, FormDialog, Select, Text, TextField } from '../../ui/index.ts';
import { APPROVAL_OPTIONS, hasReadOnlyHint, needsReview, parseDefinition } from './tool-choices.ts';

type Approval = ToolChoice['approval'];

/** A longer list gets a filter. */
const MAX_UNFILTERED_TOOLS = 20;

interface Row {
  readonly tool: ToolView;
  readonly description: string;
  readonly isHinted: boolean;
}

const PRESETS: readonly { label: string; selectApproval: (row: Row) => Approval }[] = [
  { label: 'Follow the server’s hints', selectApproval: ({ isHinted }) => (isHinted ? 'allow' : 'ask') },
  { label: 'All ask', selectApproval: () => 'ask' },
  { label: 'All allowed', selectApproval: () => 'allow' },
  { label: 'All off', selectApproval: () => 'off' },
];

function createRow(tool: ToolView): Row {
  const definition = parseDefinition(tool);
  return { tool, description: definition.description ?? '', isHinted: hasReadOnlyHint(definition) };
}

interface Props {
  readonly server: string;
  readonly tools: readonly ToolView[];
  readonly onClose: () => void;
}

/** Sets many tools at once. The server's hints only fill in the form. */
export function ToolsDialog({ server, tools, onClose }: Props): ReactNode {
  // Fixed when the dialog opens, so that only the definitions that were displayed can be confirmed.
  const [rows] = useState(() => tools.filter((tool) => !needsReview(tool)).map(createRow));
  const [approvals, setApprovals] = useState<ReadonlyMap<string, Approval>>(new Map());
  const [filter, setFilter] = useState('');
  const save = useCommand('servers.set-tools', { onSuccess: onClose, inlineError: true });
  const getApproval = ({ tool }: Row): Approval => approvals.get(tool.name) ?? tool.approval;
  const visibleRows = rows.filter(({ tool }) => tool.name.toLowerCase().includes(filter.toLowerCase()));
  const changedRows = rows.filter((row) => getApproval(row) !== row.tool.approval);
  const countRows = (approval: Approval): number =>
    rows.filter((row) => getApproval(row) === approval).length;

  function saveChanges(): void {
    const updates = changedRows.map((row) => {
      const { name, offered, read_only } = row.tool;
      const approval = getApproval(row);
      return {
        tool: name,
        offered,
        internal: null,
        choice: { approval, read_only: read_only || (approval === 'allow' && row.isHinted) },
      };
    });
    save.mutate({ name: server, updates });
  }

  return (
    <FormDialog
      wide
      title={`Set the tools of ${server}`}
      submit={changedRows.length > 0 ? `Confirm ${formatPlural(changedRows.length, 'change')}` : 'Confirm'}
      disabled={changedRows.length === 0}
      command={save}
      onClose={onClose}
      onSubmit={saveChanges}
    >
      <Callout>
        “Read-only” is the server’s own claim, which Countersign cannot check. Following the hints proposes to
        allow those tools, and to ask for the others.
      </Callout>
      <div className="row wrap">
        {PRESETS.map(({ label, selectApproval }) => (
          <Button
            key={label}
            small
            onClick={() =>
              setApprovals(
                new Map([
                  ...approvals,
                  ...visibleRows.map((row) => [row.tool.name, selectApproval(row)] as const),
                ]),
              )
            }
          >
            {label}
          </Button>
        ))}
      </div>
      {rows.length > MAX_UNFILTERED_TOOLS && (
        <TextField
          hideLabel
          label="Filter the tools"
          placeholder="Filter by name. The buttons apply to the matches."
          value={filter}
          onChange={setFilter}
        />
      )}
      <p className="small muted" role="status">
        {countRows('allow')} allowed, {countRows('ask')} asking, {countRows('off')} off
        {rows.length < tools.length && '. Changed tools are reviewed on the card'}
      </p>
      <ul className="plain-list tool-rows">
        {visibleRows.map((row) => (
          <li key={row.tool.name} className="row">
            <div className="grow">
              <div className="row wrap medium">
                <Text mono>{row.tool.name}</Text>
                {row.isHinted && <Badge>Read-only</Badge>}
              </div>
              <p className="small muted">
                <Text>{truncateToLine(row.description)}</Text>
              </p>
            </div>
            <div className="tool-choice">
              <Select
                hideLabel
                label={`New use of ${markHiddenCharacters(row.tool.name)}`}
                value={getApproval(row)}
                options={APPROVAL_OPTIONS}
                onChange={(approval) => setApprovals(new Map(approvals).set(row.tool.name, approval))}
              />
            </div>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
