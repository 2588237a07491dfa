/** Draws a Markdown syntax tree. No element here loads or navigates, and HTML is shown as its source. */
import { ImageOff } from 'lucide-react';
import { createElement, Fragment, type ReactNode } from 'react';
import type { MarkdownNode } from '../../../shared/providers/github/markdown.ts';
import { MarkedText, Text } from '../../ui/index.ts';

/** These elements are drawn as they are, without any attribute of the source. */
const PLAIN_TAGS = new Set('p ul li blockquote table thead tbody tr th td em strong s'.split(' '));

function renderDestination({ token }: MarkdownNode, attribute: string): ReactNode {
  const title = token.attrGet('title');
  const destination = `${token.attrGet(attribute) ?? ''}${title ? ` "${title}"` : ''}`;
  return (
    <span className="markdown-destination">
      {' '}
      <Text mono>{`(${destination})`}</Text>
    </span>
  );
}

function renderHtml(source: string, isBlock: boolean): ReactNode {
  const Element = isBlock ? 'div' : 'span';
  return (
    <Element className="markdown-html" data-comment={source.includes('<!--') || undefined}>
      {isBlock ? <MarkedText mono text={source.trimEnd()} /> : <Text mono>{source}</Text>}
    </Element>
  );
}

function renderNode(node: MarkdownNode): ReactNode {
  const { type, tag, content, info, hidden: isTight } = node.token;
  const children = renderMarkdown(node.children);
  switch (type) {
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'code_inline':
      return (
        <code>
          <Text mono>{content}</Text>
        </code>
      );
    case 'fence':
    case 'code_block':
      return (
        <div className="markdown-code">
          {info && (
            <div className="small muted">
              <Text>{info}</Text>
            </div>
          )}
          <MarkedText mono text={content.replace(/\n$/, '')} />
        </div>
      );
    case 'html_block':
    case 'html_inline':
      return renderHtml(content, type === 'html_block');
    case 'link_open':
      return (
        <>
          <span className="markdown-link">{children}</span>
          {info !== 'auto' && renderDestination(node, 'href')}
        </>
      );
    case 'image':
      return (
        <span className="markdown-image">
          <ImageOff aria-label="Image, not loaded" /> <Text>{content}</Text>
          {renderDestination(node, 'src')}
        </span>
      );
    // A real heading would join the window's own outline.
    case 'heading_open':
      return <p className="markdown-heading">{children}</p>;
    case 'ordered_list_open':
      return <ol>{children}</ol>;
    case 'list_item_open':
      return <li value={info || undefined}>{children}</li>;
    default:
      if (node.token.nesting === 0) return <Text>{content}</Text>;
      return PLAIN_TAGS.has(tag) && !isTight ? createElement(tag, null, children) : children;
  }
}

export function renderMarkdown(nodes: readonly MarkdownNode[]): ReactNode {
  return nodes.map((node, index) => <Fragment key={index}>{renderNode(node)}</Fragment>);
}
