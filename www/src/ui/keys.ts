import { useLayoutEffect } from "preact/hooks";

const FIELDS = "input:not([type=checkbox], [type=radio]), select";

/** Single-key shortcuts, which rest while the user types or a dialog is open. */
export function useKeys(keys: Record<string, () => unknown>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const typing = (event.target as Element).closest(FIELDS);
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      const action = keys[event.key];
      if (!action || typing || modified || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

/** For a field on the page: Enter and Escape give the shortcuts back. */
export function leaveWhenDone(event: KeyboardEvent): void {
  if (["Enter", "Escape"].includes(event.key)) (event.target as HTMLElement).blur();
}
