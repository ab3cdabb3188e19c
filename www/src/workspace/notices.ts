// Messages for the user that belong to no one view.

import { signal } from "@preact/signals";

export interface Notice {
  tone: "good" | "info" | "bad";
  text: string;
  action?: { title: string; run: () => unknown };
}

export const notices = signal<Notice[]>([]);

export function notify(tone: Notice["tone"], text: string, action?: Notice["action"]): void {
  notices.value = [
    ...notices.peek().filter((notice) => notice.text !== text),
    { tone, text, action },
  ];
}

export function notifyError(error: unknown): void {
  notify("bad", messageOf(error));
}

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
