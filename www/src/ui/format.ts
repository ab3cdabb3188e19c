export function number(value: number): string {
  return value.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function decimal(value: number | null | undefined): string {
  return value == null ? "–" : value.toFixed(2);
}

export function percent(share: number): string {
  return `${Math.min(Math.max(share, 0), 1) * 100}%`;
}

/** A device's uptime, or a host's clock in UTC. */
export function time(micros: number): string {
  const date = new Date(micros / 1000);
  const isDate = date.getUTCFullYear() > 2000;
  return isDate ? date.toISOString().replace("T", " ") : `${(micros / 1e6).toFixed(3)} s`;
}
