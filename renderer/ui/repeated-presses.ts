/**
 * Makes a double click one click, and a held key one press, on every control. The repeat would otherwise undo a
 * toggle, or activate whichever control has appeared under the pointer or taken the focus.
 */
export function ignoreRepeatedPresses(): void {
  function discardEvent(event: Event): void {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  window.addEventListener('click', (event) => event.detail > 1 && discardEvent(event), true);
  window.addEventListener(
    'keydown',
    (event) => {
      if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement))
        discardEvent(event);
    },
    true,
  );
}
