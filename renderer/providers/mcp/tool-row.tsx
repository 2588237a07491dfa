import type { ReactNode } from 'react';
import type { InternalKind } from '../../../shared/policy/workspace-policy.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import type { ToolChoice, ToolView } from '../../../shared/providers/mcp/servers.ts';
import { useCommand } from '../../bridge.ts';
import { Badge, Button, Callout, Checkbox, Disclosure, JsonView, Select, Text } from '../../ui/index.ts';
import { FileDiff } from '../../diff/lazy-file-diff.ts';
import { APPROVAL_OPTIONS, hasReadOnlyHint, needsReview, parseDefinition } from './tool-choices.ts';

type Use = ToolChoice['approval'] | InternalKind;

/** An internal tool is allowed, and also works inside missions. */
const USES: readonly { value: Use; label: string }[] = [
  ...APPROVAL_OPTIONS,
  { value: 'memory', label: 'Internal: memory' },
  { value: 'team_read', label: 'Internal: team read' },
  { value: 'coordination', label: 'Internal: coordination' },
  { value: 'computation', label: 'Internal: computation' },
];

function toToolChoice(use: Use): { approval: ToolChoice['approval']; internal: InternalKind | null } {
  const plain = use === 'off' || use === 'ask' || use === 'allow';
  return plain ? { approval: use, internal: null } : { approval: 'allow', internal: use };
}

function formatDefinition(definition: string | null): string | null {
  return definition && `${JSON.stringify(JSON.parse(definition), null, 2)}\n`;
}

export function ToolRow({ server, tool }: { readonly server: string; readonly tool: ToolView }): ReactNode {
  const setTool = useCommand('servers.set-tool');
  const definition = parseDefinition(tool);
  const changed = needsReview(tool);

  function updateTool(change: Partial<ToolView>): void {
    const { approval, read_only, internal, offered } = { ...tool, ...change };
    setTool.mutate({ name: server, tool: tool.name, offered, choice: { approval, read_only }, internal });
  }

  /** The server's hint only presets the checkbox, and only for a tool that is being switched on to run unasked. */
  function selectUse(use: Use): void {
    const choice = toToolChoice(use);
    const isPreset = tool.approval === 'off' && choice.approval === 'allow' && hasReadOnlyHint(definition);
    updateTool({ ...choice, read_only: tool.read_only || isPreset });
  }

  return (
    <li className="stack-tight">
      <div className="row">
        <div className="grow medium">
          <Text mono>{tool.name}</Text>
        </div>
        {tool.internal && tool.approval === 'ask' && <Badge>Internal</Badge>}
        {!changed && (
          <div className="tool-choice">
            <Select
              hideLabel
              label={`Use of ${markHiddenCharacters(tool.name)}`}
              value={(tool.approval === 'allow' && tool.internal) || tool.approval}
              options={USES}
              onChange={selectUse}
            />
          </div>
        )}
      </div>
      {changed ? (
        <Review tool={tool} onChoose={updateTool} />
      ) : (
        <>
          <div className="small muted">
            <Text block>{definition.description ?? 'The server gives no description.'}</Text>
          </div>
          {tool.approval !== 'off' && (
            <Checkbox
              label="It only reads"
              hint="Otherwise a call that failed needs your approval to run again, since it may have changed something."
              checked={tool.read_only}
              onChange={(read_only) => updateTool({ read_only })}
            />
          )}
          <Disclosure title="Definition">
            <JsonView value={definition} label="definition" />
          </Disclosure>
        </>
      )}
    </li>
  );
}

function Review({
  tool,
  onChoose,
}: {
  readonly tool: ToolView;
  readonly onChoose: (change: Partial<ToolView>) => void;
}): ReactNode {
  const offered = tool.offered !== null;
  return (
    <div className="stack">
      <Callout tone="warning">
        {offered
          ? 'The server has changed this tool since you switched it on. Its calls are refused until you accept the change.'
          : 'The server no longer offers this tool.'}
      </Callout>
      {offered && (
        <FileDiff
          path="definition.json"
          before={formatDefinition(tool.reviewed)}
          after={formatDefinition(tool.offered)}
        />
      )}
      <div className="row">
        {offered && <Button onClick={() => onChoose({})}>Accept the change</Button>}
        <Button onClick={() => onChoose({ approval: 'off' })}>Switch it off</Button>
      </div>
    </div>
  );
}
