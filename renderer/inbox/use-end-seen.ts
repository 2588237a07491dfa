import { useLayoutEffect, useRef, useState, type RefObject } from 'react';

/** Whether the end of a scrolling element has been in view since its content, identified by `contentKey`, changed. */
export function useEndSeen(contentKey: string | undefined): [RefObject<HTMLDivElement | null>, boolean] {
  const ref = useRef<HTMLDivElement>(null);
  const [seenKey, setSeenKey] = useState<string>();
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const checkPosition = (): void => {
      // scrollTop can be fractional, unlike the two heights.
      if (element.scrollHeight - element.clientHeight - element.scrollTop < 2) setSeenKey(contentKey);
    };
    element.scrollTop = 0;
    checkPosition();
    const observer = new ResizeObserver(checkPosition);
    observer.observe(element);
    element.addEventListener('scroll', checkPosition);
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', checkPosition);
    };
  }, [contentKey]);
  return [ref, seenKey === contentKey];
}
