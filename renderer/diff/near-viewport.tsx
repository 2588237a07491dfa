import { useEffect, useRef, useState, type ReactNode } from 'react';

const VIEWPORT_MARGIN = '1200px 0px';

interface Props {
  /** The placeholder's height in pixels, until the content is rendered. */
  readonly height: number;
  readonly eager: boolean;
  readonly children: () => ReactNode;
}

/** Renders its children once it is near the pane's viewport. */
export function NearViewport({ height, eager, children }: Props): ReactNode {
  const [isNear, setIsNear] = useState(eager);
  const placeholderRef = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!placeholderRef.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setIsNear(true),
      { root: placeholderRef.current.closest('.pane'), rootMargin: VIEWPORT_MARGIN },
    );
    observer.observe(placeholderRef.current);
    return () => observer.disconnect();
  }, [isNear]);
  return isNear ? children() : <div ref={placeholderRef} style={{ height }} />;
}
