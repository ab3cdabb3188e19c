import { effect, signal } from "@preact/signals";

const KEY = "tracesift dark";
const system = matchMedia("(prefers-color-scheme: dark)");

/** Follows the system's, unless the user has switched it to the other. */
export const dark = signal(system.matches);

export function switchTheme(): void {
  dark.value = !dark.value;
  withStorage((kept) =>
    dark.value === system.matches ? kept.removeItem(KEY) : kept.setItem(KEY, `${dark.value}`),
  );
}

function follow(): void {
  const chosen = withStorage((kept) => kept.getItem(KEY));
  dark.value = chosen ? chosen === "true" : system.matches;
}

/** Where storage is denied, the choice lasts until a reload. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

follow();
system.addEventListener("change", follow);
effect(() => void (document.documentElement.dataset.theme = dark.value ? "dark" : "light"));

/** A canvas cannot use the style sheet's variables. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
