// Files in and out of the browser.

import { core } from "../engine/core";
import type { Part } from "./storage";

/** What the core reads. The name is a path within the dropped folder. */
export interface InputFile {
  name: string;
  blob: Blob;
  baseline: boolean;
}

export function inputFile(name: string, blob: Blob): InputFile {
  return { name, blob, baseline: false };
}

export function joined(parts: Part[]): InputFile[] {
  const files = Map.groupBy(parts, ({ name, baseline }) => `${baseline} ${name}`);
  return [...files.values()].map((its) => ({
    name: its[0]!.name,
    baseline: its[0]!.baseline,
    blob: new Blob(its.map((part) => part.bytes)),
  }));
}

export async function namesIn({ blob }: InputFile): Promise<Record<string, string>> {
  return core.pointNames(new Uint8Array(await blob.arrayBuffer()));
}

/** Shows the browser's file chooser. Cancelling gives no files. */
export async function pick(what: "files" | "folder"): Promise<InputFile[]> {
  const input = document.createElement("input");
  Object.assign(input, {
    type: "file",
    multiple: true,
    hidden: true,
    webkitdirectory: what === "folder",
  });
  // An input that is not in the document can be collected while its chooser is open.
  document.body.append(input);
  await new Promise((closed) => {
    input.onchange = input.oncancel = closed;
    input.click();
  });
  input.remove();
  const visible = [...(input.files ?? [])].filter(
    (file) => !file.webkitRelativePath.includes("/."),
  );
  return visible.map((file) => inputFile(file.webkitRelativePath || file.name, file));
}

/** Every dropped file, and every file but the hidden ones in a dropped folder. */
export async function dropped(transfer: DataTransfer): Promise<InputFile[]> {
  const files: InputFile[] = [];
  const entries: FileSystemEntry[] = [];
  for (const item of transfer.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) entries.push(entry);
    else if (file) files.push(inputFile(file.name, file));
  }
  for (const entry of entries) {
    if (entry.name.startsWith(".")) continue;
    if (entry.isFile) {
      const file = await new Promise<File>((...ends) =>
        (entry as FileSystemFileEntry).file(...ends),
      );
      files.push(inputFile(entry.fullPath.slice(1), file));
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const batch = () => new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    for (let more; (more = await batch()).length;) entries.push(...more);
  }
  return files;
}

/** Pasted or dropped text as a log. One line is more likely a slip than a log. */
export function textOf(transfer: DataTransfer): InputFile[] {
  const text = transfer.getData("text/plain");
  const name = `Pasted at ${new Date().toLocaleTimeString()}`;
  return /\S\s*[\n\r]\s*\S/.test(text) ? [inputFile(name, new Blob([text]))] : [];
}

export function download(name: string, content: Blob | string | Uint8Array): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([content as BlobPart]));
  link.click();
  // The browser gives no sign of when it has finished with the URL.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
