import { useMemo, useState, type ReactNode } from 'react';
import type { Attachment } from '../../../shared/providers/mail/capabilities.ts';
import { toInertHtml } from './inert-html.ts';
import { LongContent } from './long-content.tsx';
import { useInlineImages } from './use-inline-images.ts';

const LONG_PX = 400;
const SCROLLBAR_PX = 12;
/** A page that would need a smaller scale scrolls horizontally instead. */
const MIN_SCALE = 0.45;

/** Includes inner scroll containers, since the root's height omits their overflow. */
function measureHeight({ documentElement: root, body }: Document): number {
  const scrollers = Array.from(body.querySelectorAll('*')).filter(
    (element) =>
      element.scrollHeight > element.clientHeight && /auto|scroll/.test(getComputedStyle(element).overflowY),
  );
  const ends = [body, ...scrollers].map(
    (element) => element.getBoundingClientRect().top + element.scrollHeight * element.currentCSSZoom,
  );
  return (
    Math.ceil(Math.max(root.scrollHeight, ...ends)) + (root.scrollWidth > root.clientWidth ? SCROLLBAR_PX : 0)
  );
}

/** Scales a page that is wider than its frame, as a phone's mail program does. */
function fitWidth({ documentElement: root, body }: Document): void {
  body.style.removeProperty('zoom');
  if (root.scrollWidth <= root.clientWidth) return;
  const contentWidth = root.scrollWidth + Number.parseFloat(getComputedStyle(body).marginRight);
  const scale = root.clientWidth / contentWidth;
  if (scale >= MIN_SCALE) body.style.setProperty('zoom', String(scale), 'important');
}

/** Key events do not leave a frame, so after a click in it the window's shortcuts would get none. */
function forwardKeys(frame: HTMLIFrameElement): void {
  for (const type of ['keydown', 'keyup'] as const) {
    frame.contentDocument?.addEventListener(type, (event) => {
      if (!frame.dispatchEvent(new KeyboardEvent(type, event))) event.preventDefault();
    });
  }
}

interface Props {
  readonly html: string;
  readonly attachments: readonly Attachment[];
}

/** Draws an HTML body with no scripts and no network, at its full height. */
export function HtmlFrame({ html, attachments }: Props): ReactNode {
  const imageUrls = useInlineImages(attachments);
  const page = useMemo(() => toInertHtml(html, imageUrls), [html, imageUrls]);
  const [height, setHeight] = useState(0);

  // The page is measured again only when the frame's width changes, since a page can size itself by its frame.
  const [observeFrame] = useState(() => (frame: HTMLIFrameElement) => {
    let width = 0;
    function fitPage(): void {
      if (!frame.contentDocument?.body) return;
      width = frame.clientWidth;
      fitWidth(frame.contentDocument);
      setHeight(measureHeight(frame.contentDocument));
    }
    function onLoad(): void {
      forwardKeys(frame);
      fitPage();
    }
    const observer = new ResizeObserver(() => {
      if (frame.clientWidth !== width) fitPage();
    });
    observer.observe(frame);
    frame.addEventListener('load', onLoad);
    return () => {
      observer.disconnect();
      frame.removeEventListener('load', onLoad);
    };
  });

  return (
    <LongContent note={height > LONG_PX ? 'A long message.' : null}>
      <div className="mail-frame">
        {/* Without allow-scripts nothing in it runs. The same origin only lets this page measure it. */}
        <iframe
          ref={observeFrame}
          title="HTML version"
          sandbox="allow-same-origin"
          srcDoc={page}
          style={{ height }}
        />
      </div>
    </LongContent>
  );
}
