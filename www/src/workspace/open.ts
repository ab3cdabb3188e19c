// The ways into an analysis: files, a stored analysis, a link, a device.

import { signal } from "@preact/signals";
import { Capture } from "../capture/capture";
import { core } from "../engine/core";
import { Engine, Stopped } from "../engine/engine";
import type { ReadOptions, State } from "../generated/types";
import { Autosave } from "./autosave";
import { type InputFile, inputFile, joined } from "./files";
import { notices, notify, notifyError } from "./notices";
import * as storage from "./storage";
import { Workspace } from "./workspace";

/** It stays open, and capturing, behind the start page. */
export const current = signal<Workspace>();
export const atStart = signal(true);
/** The engine that is reading new input. The open analysis is kept until that has succeeded. */
export const opening = signal<Engine>();
/** Files that could not be read, for another try with a format of the user's choice. */
export const unread = signal<InputFile[]>();
/** A link's bundle on another origin, which waits for the user's consent. */
export const hosted = signal<{ url: string; sha256: string }>();

interface Start {
  /** Without it, a bundle's own state is used, or the one that suits the data. */
  state?: State;
  read?: ReadOptions;
  autosave?: Autosave;
  prepare?: (workspace: Workspace) => void;
}

export async function open(files: InputFile[], start: Start = {}): Promise<Workspace | undefined> {
  if (current.peek()?.capture?.running.peek()) {
    return void notify("bad", "A capture is running. Stop it first, or use another tab.");
  }
  opening.peek()?.stop();
  const engine = (opening.value = new Engine());
  notices.value = [];
  unread.value = undefined;
  try {
    const read = start.read ?? (start.state ?? core.blankState()).settings.read;
    const loaded = await engine.ask((calls) => calls.load(files, read, start.state));
    const autosave = start.autosave ?? new Autosave(fingerprint(files));
    const workspace = new Workspace(engine, loaded.state, loaded.overview, files, autosave);
    workspace.sourceFiles.value = files;
    workspace.fromBundle = loaded.from_bundle;
    start.prepare?.(workspace);
    if (loaded.digest) void checkReproduced(engine, loaded.digest);
    if (!start.autosave) workspace.save();
    if (!autosave.parts.length) void workspace.saveData();
    current.peek()?.engine.peek().stop();
    current.value = workspace;
    atStart.value = false;
    return workspace;
  } catch (error) {
    engine.stop();
    if (!(error instanceof Stopped) || error.crash) notifyError(error);
    return undefined;
  } finally {
    if (opening.peek() === engine) opening.value = undefined;
  }
}

export async function openFiles(files: InputFile[], read?: ReadOptions): Promise<void> {
  if (!files.length) return;
  const all = await storage.recent().catch(() => []);
  const saved = all.find((one) => !one.hasData && one.fingerprint === fingerprint(files));
  const start: Start = saved
    ? { state: core.decodeState(saved.state), autosave: Autosave.of(saved, []) }
    : { read };
  if (!(await open(files, start)) && notices.peek().length) unread.value = files;
}

export async function openSaved(id: string): Promise<void> {
  const { saved, parts } = await storage.load(id);
  if (!saved.hasData) {
    const advice = "Open the same files again, and your verdicts and settings return.";
    return notify("info", `The data of “${saved.title}” was not stored. ${advice}`);
  }
  await open(joined(parts), {
    state: core.decodeState(saved.state),
    autosave: Autosave.of(saved, parts),
    prepare: (workspace) => Capture.isIn(parts) && (workspace.capture = new Capture(workspace)),
  });
}

/** An empty capture, ready for its first port. */
export async function openCapture(): Promise<Capture | undefined> {
  const autosave = new Autosave("");
  autosave.store(Capture.empty());
  const title = `Capture of ${new Date().toLocaleString()}`;
  const state: State = { ...core.blankState(), title, view: "anomalies" };
  const prepare = (workspace: Workspace) => (workspace.capture = new Capture(workspace));
  return (await open(joined(autosave.parts), { state, autosave, prepare }))?.capture;
}

export async function openLink(link: string): Promise<void> {
  const target = core.readLink(link);
  if (target instanceof Uint8Array) {
    await open([inputFile("link", new Blob([target]))]);
  } else if (new URL(target.url, location.href).origin === location.origin) {
    await openHosted(target.url, target.sha256);
  } else {
    hosted.value = target;
  }
}

export async function openHosted(url: string, sha256: string): Promise<void> {
  // A redirect could lead from this origin to one that the user never agreed to.
  const mode = new URL(url, location.href).origin === location.origin ? "same-origin" : "cors";
  const response = await fetch(url, { mode, credentials: "omit" }).catch(() => {
    const advice =
      "Its host must use HTTPS and allow other origins; or download it and drop it here.";
    throw new Error(`${url} could not be fetched. ${advice}`);
  });
  if (!response.ok) throw new Error(`${url} could not be fetched: status ${response.status}.`);
  const blob = await response.blob();
  const checker = new Engine();
  await checker.ask((calls) => calls.checkHosted(blob, sha256)).finally(() => checker.stop());
  await open([inputFile(url, blob)]);
}

async function checkReproduced(engine: Engine, digest: string): Promise<void> {
  const own = await engine.ask((calls) => calls.digest()).catch(() => undefined);
  if (own === digest) {
    notify("good", "Reproduced: computed again here, the result is the same as the sender's.");
  } else if (!engine.stopped.peek()) {
    const intact = "The data, settings and verdicts are as they were sent.";
    notify(
      "info",
      `This version of tracesift computes a different result from the sender's. ${intact}`,
    );
  }
}

function fingerprint(files: InputFile[]): string {
  const bytes = files.reduce((sum, file) => sum + file.blob.size, 0);
  return `${files[0]?.name} ${files.length} ${bytes}`;
}
