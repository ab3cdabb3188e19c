import { signal } from "@preact/signals";
import { messageOf, notify } from "./notices";
import { type Part, type Saved, begin, committed, partsOf, refreshList } from "./storage";

type Description = Pick<Saved, "title" | "summary" | "state">;

/** Keeps one analysis in the browser's database, and never over another tab's work. */
export class Autosave {
  readonly id = signal(freshId());
  readonly status = signal<"saving" | "saved" | "failed">("saving");
  private revision = 0;
  private description?: Description;
  /** Parts before this one are stored as they are. */
  private firstChanged = 0;
  private changes = 0;
  private writing = false;
  private discarded = false;
  parts: Part[] = [];

  constructor(
    private readonly fingerprint: string,
    readonly sample?: string,
  ) {}

  /** Goes on from a stored analysis. */
  static of(saved: Saved, parts: Part[]): Autosave {
    const autosave = new Autosave(saved.fingerprint, saved.sample);
    autosave.id.value = saved.id;
    autosave.status.value = "saved";
    autosave.revision = saved.revision;
    autosave.description = saved;
    autosave.parts = parts;
    autosave.firstChanged = parts.length;
    return autosave;
  }

  describe(description: Description): void {
    this.description = description;
    void this.writeAll();
  }

  /** Replaces the parts from `first` on. */
  store(parts: Part[], first = 0): void {
    this.parts = [...this.parts.slice(0, first), ...parts];
    this.firstChanged = Math.min(this.firstChanged, first);
    void this.writeAll();
  }

  /** Writes no more, so that nothing brings a deleted analysis back. */
  discard(): void {
    this.discarded = true;
  }

  private async writeAll(): Promise<void> {
    this.changes++;
    if (this.writing || !this.description) return;
    this.writing = true;
    const failedBefore = this.status.peek() === "failed";
    if (!failedBefore) this.status.value = "saving";
    try {
      for (let written = 0; written !== this.changes;) {
        written = this.changes;
        await this.write(this.description);
      }
      this.status.value = "saved";
    } catch (error) {
      this.status.value = "failed";
      const advice = "Use Save to keep it as a file, or delete recent analyses to make room.";
      const cause = `This browser's storage is full or denied (${messageOf(error)})`;
      if (!failedBefore) notify("bad", `${cause}, so your work is not being kept. ${advice}`);
    }
    this.writing = false;
  }

  private async write({ title, summary, state }: Description): Promise<void> {
    const { transaction, analyses, parts: store } = await begin("readwrite");
    const stored = await analyses.get(this.id.peek());
    if (this.discarded) return;
    const taken = (stored?.revision ?? 0) !== this.revision;
    const id = taken ? freshId() : this.id.peek();
    const first = taken ? 0 : this.firstChanged;
    const { parts, fingerprint, sample } = this;
    const revision = this.revision + 1;
    const saved = { id, revision, title, summary, state, fingerprint, sample };
    this.firstChanged = parts.length;
    try {
      await committed(transaction, [
        analyses.put({ ...saved, savedAt: Date.now(), hasData: parts.length > 0 }),
        store.delete(partsOf(id, first)),
        ...parts.slice(first).map((part, index) => store.put(part, [id, first + index])),
      ]);
    } catch (error) {
      this.firstChanged = Math.min(this.firstChanged, first);
      throw error;
    }
    this.revision = revision;
    this.id.value = id;
    // The start page, when it is next shown, has its place for this one already.
    if (!stored || taken) void refreshList();
    if (taken && stored)
      notify("info", "Another tab changed this analysis, so yours is now a copy.");
  }
}

function freshId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
