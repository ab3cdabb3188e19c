import { signal } from "@preact/signals";
import type { Capture } from "../capture/capture";
import { core } from "../engine/core";
import { type Calls, Engine, Stopped } from "../engine/engine";
import type { Overview, ReadOptions, Selection, Settings, State } from "../generated/types";
import type { Autosave } from "./autosave";
import { type InputFile, joined, sourceOf } from "./files";
import { messageOf, notify, notifyError } from "./notices";
import type { Part } from "./storage";

const QUICKLY_STORED_EVENTS = 300_000;

/**
 * One open analysis. Its inputs and state live here, not in the worker, so that both outlast a
 * cancelled or crashed one.
 */
export class Workspace {
  readonly engine;
  readonly state;
  readonly overview;
  /** Grows whenever results may have changed. */
  readonly revision = signal(0);
  readonly search = signal("");
  /** The autosave does not yet have the data as it was last read. */
  readonly dataUnsaved = signal(false);
  /** Notes on groups that have no verdict yet, by group. */
  readonly drafts = new Map<number, string>();
  /** The program's source. It is never stored or shared. */
  readonly sourceFiles = signal<InputFile[]>([]);
  capture?: Capture;
  /** Its data was read elsewhere or earlier, so the way of reading can no longer change. */
  fromBundle = false;
  private reloading = Promise.resolve(true);
  /** Counts the calls of `saveData`, of which only the last may store. */
  private packings = 0;
  private closed = false;

  constructor(
    engine: Engine,
    state: State,
    overview: Overview,
    private files: InputFile[],
    readonly autosave: Autosave,
  ) {
    this.engine = signal(engine);
    this.state = signal(state);
    this.overview = signal(overview);
  }

  get inputs(): InputFile[] {
    return this.capture ? joined(this.autosave.parts) : this.files;
  }

  /** Ends its workers for good. */
  close(): void {
    this.closed = true;
    this.engine.peek().stop();
  }

  /** Runs `work` in one more worker, which has read the same inputs. */
  withHelper<T>(work: (core: Calls) => Promise<T>): Promise<T> {
    const state = this.state.peek();
    return this.engine.peek().help(async (helper) => {
      await helper.load(this.inputs, state.settings.read, state);
      return work(helper);
    });
  }

  update(changes: Partial<State>): void {
    const before = this.state.peek();
    const state = { ...before, ...changes };
    try {
      this.save(state);
    } catch (invalid) {
      return notifyError(invalid);
    }
    this.state.value = state;
    if (this.engine.peek().stopped.peek()) return void this.reload();
    const engine = this.engine.peek();
    engine.ask((calls) => calls.configure(state)).catch(report);
    if (changes.settings)
      engine.ask((calls) => calls.overview()).then((it) => this.describe(it), report);
    const regrouped = state.selection.failure_group !== before.selection.failure_group;
    if (changes.settings || changes.verdicts || regrouped) this.revision.value++;
  }

  select(changes: Partial<Selection>): void {
    const before = this.state.peek().selection;
    const selection = { ...before, ...changes };
    // A needless write would make another tab's next change a copy.
    if (JSON.stringify(selection) !== JSON.stringify(before)) this.update({ selection });
  }

  /** Changes some settings of one analysis. */
  adjust<Key extends "suspects" | "boost" | "anomalies">(
    key: Key,
    changes: Partial<Settings[Key]>,
  ): void {
    const { settings, selection } = this.state.peek();
    this.drafts.clear();
    this.update({
      settings: { ...settings, [key]: { ...settings[key], ...changes } },
      // The groups that these number may no longer exist.
      selection: { ...selection, segment_group: null, occurrence: 0, failure_group: null },
    });
  }

  /** Reads the inputs again, after any earlier reading. If that fails, nothing changes. */
  reload(changes: { more?: InputFile[]; read?: ReadOptions } = {}): Promise<boolean> {
    return (this.reloading = this.reloading.then(() =>
      this.read(changes.more ?? [], changes.read),
    ));
  }

  private async read(more: InputFile[], options?: ReadOptions): Promise<boolean> {
    if (this.closed) return false;
    const revived = !!this.engine.peek().stopped.peek();
    const engine = revived ? new Engine() : this.engine.peek();
    const read = options ?? this.state.peek().settings.read;
    const load = async (calls: Calls, own: InputFile[]) => {
      const files = [...own, ...more];
      this.overview.value = (await calls.load(files, read, this.state.peek())).overview;
      this.files = files;
    };
    const loaded = engine.ask((calls) => load(calls, this.inputs));
    this.engine.value = engine;
    try {
      // The browser refuses a file that has changed since it was opened; the autosave has its data.
      await loaded.catch((error) => {
        if (!revived || !this.autosave.parts.length) throw error;
        return engine.ask((calls) => load(calls, joined(this.autosave.parts)));
      });
    } catch (error) {
      report(error);
      if (revived) engine.stop();
      return false;
    }
    this.update({ settings: { ...this.state.peek().settings, read } });
    if (options || more.length || this.dataUnsaved.peek()) void this.saveData();
    return true;
  }

  /** Adds a known-good capture, which the rest is then scored against. */
  async addBaseline(files: InputFile[]): Promise<void> {
    const baseline = files.map((file) => ({ ...file, baseline: true }));
    if (files.length && (await this.reload({ more: baseline })))
      await this.capture?.addBaseline(baseline);
  }

  /** Whether these files hold the selected suspect's source. */
  async isSource(files: InputFile[]): Promise<boolean> {
    if (!this.overview.peek().labelled_runs) return false;
    const suspect = await this.engine
      .peek()
      .ask((engine) => engine.suspect())
      .catch(() => null);
    return !!suspect?.location && !!sourceOf(suspect.location.file, files);
  }

  /** The list of recent analyses shows the overview's text, which labels change. */
  private describe(overview: Overview): void {
    const changed = overview.text !== this.overview.peek().text;
    this.overview.value = overview;
    if (changed) this.save();
  }

  /** Stores the state at once, even while the worker is busy. */
  save(state = this.state.peek()): void {
    const summary = this.overview.peek().text;
    this.autosave.describe({ title: state.title, summary, state: core.encodeState(state) });
  }

  /** Stores what was read, unless the capture stores its own bytes. */
  async saveData(): Promise<void> {
    if (this.capture) return;
    const packing = ++this.packings;
    this.dataUnsaved.value = true;
    const parts: Part[] = [];
    try {
      const bytes = (await this.storedData()) as Uint8Array<ArrayBuffer>;
      parts.push({ name: "autosave", baseline: false, bytes });
    } catch (error) {
      if (error instanceof Stopped) return;
      const kept = "Your verdicts and settings are kept, and return when you open the same files.";
      notify("info", `The data is not autosaved: ${messageOf(error)}. ${kept}`);
    }
    if (packing !== this.packings) return;
    this.autosave.store(parts);
    this.dataUnsaved.value = false;
  }

  private async storedData(): Promise<Uint8Array> {
    const engine = this.engine.peek();
    const { events } = this.overview.peek();
    if (events <= QUICKLY_STORED_EVENTS) return engine.ask((calls) => calls.storedData());
    core.checkStorable(events);
    // Packing this much would hold up the first results and clicks. Another worker does it, later.
    do await new Promise((resolve) => setTimeout(resolve, 500));
    while (engine.stage.peek());
    if (engine.stopped.peek()) throw engine.stopped.peek();
    return this.withHelper((helper) => helper.storedData());
  }
}

/** A stopped engine has a view of its own. */
function report(error: unknown): void {
  if (!(error instanceof Stopped)) notifyError(error);
}

/** The props of a component that shows the open analysis. */
export interface Viewer {
  workspace: Workspace;
}
