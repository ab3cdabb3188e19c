/** How many rows `key` moves a cursor, where a screen holds `screen` of them. */
export function rowStep(key: string, screen: number): number | undefined {
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: screen,
    PageUp: -screen,
    End: Infinity,
    Home: -Infinity,
  };
  return steps[key];
}
