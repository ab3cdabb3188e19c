// The browser's database of analyses. What is stored here must open in every later release.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

export interface Saved {
  id: string;
  /** Grows with every write, so that a tab notices another's. */
  revision: number;
  savedAt: number;
  title: string;
  summary: string;
  /** A bundle with the settings and verdicts, and no data. */
  state: Uint8Array;
  /** Tells the same files when they are opened again, where their data was too large to keep. */
  fingerprint: string;
  hasData: boolean;
}

/** A stretch of a stored input: a bundle, a capture or a baseline. Equal names make one file. */
export interface Part {
  name: string;
  baseline: boolean;
  bytes: Uint8Array<ArrayBuffer>;
  /** Of a capture: the names of its ports so far, by number. */
  ports?: string[];
}

interface Schema extends DBSchema {
  analyses: { key: string; value: Saved };
  parts: { key: [string, number]; value: Part };
}

let opened: Promise<IDBPDatabase<Schema>> | undefined;

export async function database(): Promise<IDBPDatabase<Schema>> {
  return (opened ??= openDB<Schema>("tracesift", 1, {
    upgrade(created) {
      created.createObjectStore("analyses", { keyPath: "id" });
      created.createObjectStore("parts");
    },
  }));
}

export function partsOf(id: string, first = 0): IDBKeyRange {
  return IDBKeyRange.bound([id, first], [id, Infinity]);
}

/** The newest first. */
export async function recent(): Promise<Saved[]> {
  const all = await (await database()).getAll("analyses");
  return all.sort((one, other) => other.savedAt - one.savedAt);
}

export async function load(id: string): Promise<{ saved: Saved; parts: Part[] }> {
  const transaction = (await database()).transaction(["analyses", "parts"]);
  const [saved, parts] = await Promise.all([
    transaction.objectStore("analyses").get(id),
    transaction.objectStore("parts").getAll(partsOf(id)),
  ]);
  if (!saved) throw new Error("That analysis is no longer stored in this browser.");
  return { saved, parts };
}

export async function remove(id: string): Promise<void> {
  const transaction = (await database()).transaction(["analyses", "parts"], "readwrite");
  await Promise.all([
    transaction.objectStore("analyses").delete(id),
    transaction.objectStore("parts").delete(partsOf(id)),
    transaction.done,
  ]);
}
