import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { findReadFeature, type McpPayload } from '../../../shared/providers/mcp/capabilities.ts';
import { Value } from '../../action/arguments.tsx';
import { createCodeRow } from '../../action/code-row.tsx';
import { KeyValues, Section } from '../../ui/index.ts';
import { ServerSignIn } from './server-sign-in.tsx';
import { StopWaiting } from './stop-waiting.tsx';
import { ToolArguments } from './tool-arguments.tsx';

export function McpPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const { server, tool, arguments: toolArguments } = action.payload as McpPayload;
  const { content, contents, messages, completion } = action.output ?? {};
  const blocks = [content ?? contents ?? messages ?? completion ?? []].flat() as readonly JsonObject[];
  return (
    <div className="stack">
      {action.status === 'awaiting_approval' && <ServerSignIn name={server} />}
      {action.status === 'working' && <StopWaiting actionId={action.id} />}
      <KeyValues
        rows={[
          createCodeRow('MCP server', server),
          createCodeRow(findReadFeature(tool) ? 'Method' : 'Tool', tool),
        ]}
      />
      <ToolArguments actionId={action.id} values={toolArguments} />
      {blocks.length > 0 && (
        <Section title="What the server answered">
          {blocks.map((block, index) => (
            <Value key={index} value={block['text'] ?? block} label="answer" />
          ))}
        </Section>
      )}
    </div>
  );
}
