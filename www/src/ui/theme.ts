import { effect, signal } from "@preact/signals";

const system = matchMedia("(prefers-color-scheme: dark)");

/** Follows the system's until the user switches it. */
export const dark = signal(system.matches);

system.addEventListener("change", () => (dark.value = system.matches));
effect(() => void (document.documentElement.dataset.theme = dark.value ? "dark" : "light"));

/** A canvas cannot use the style sheet's variables. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
