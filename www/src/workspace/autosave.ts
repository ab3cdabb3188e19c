import { signal } from "@preact/signals";
import { messageOf, notify } from "./notices";
import {
  type Part,
  type Saved,
  begin,
  committed,
  otherTabs,
  partsOf,
  refreshList,
} from "./storage";

type Description = Pick<Saved, "title" | "summary" | "state">;

/** What an autosave needs of its analysis when another tab is at work on the same one. */
export interface Owner {
  /** Takes the other tab's settings and verdicts. The data is the same. */
  follow(state: Uint8Array): void;
  /** Both tabs did work at once, and this one's is now stored apart. */
  becameCopy(): void;
}

/** Keeps one analysis in the browser's database, and never over another tab's work. */
export class Autosave {
  readonly id = signal(freshId());
  /** The last two are what another tab has done: changed its data, or deleted it. */
  readonly status = signal<"saving" | "saved" | "failed" | "outdated" | "deleted">("saving");
  owner?: Owner;
  private revision = 0;
  private dataRevision?: number;
  private description?: Description;
  /** Parts before this one are stored as they are. */
  private firstChanged = 0;
  /** What is still to be written. Only work is worth a copy, or bringing a deleted analysis back. */
  private due = { look: false, work: false, data: false };
  private busy = false;
  private news = false;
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
    autosave.dataRevision = saved.dataRevision;
    autosave.description = saved;
    autosave.parts = parts;
    autosave.firstChanged = parts.length;
    return autosave;
  }

  /** `isWork` is false where only the view or the selection has changed. */
  describe(description: Description, isWork: boolean): void {
    this.description = description;
    this.due[isWork || !this.revision ? "work" : "look"] = true;
    void this.catchUp();
  }

  /** Replaces the parts from `first` on. */
  store(parts: Part[], first = 0): void {
    this.parts = [...this.parts.slice(0, first), ...parts];
    this.firstChanged = Math.min(this.firstChanged, first);
    this.due.work = this.due.data = true;
    void this.catchUp();
  }

  /** Looks at what another tab has done to the stored analysis. */
  check(): void {
    this.news = true;
    void this.catchUp();
  }

  /** Writes no more, so that nothing brings a deleted analysis back. */
  discard(): void {
    this.discarded = true;
  }

  private async catchUp(): Promise<void> {
    const before = this.status.peek();
    if (this.due.work ? before !== "failed" : this.due.look && before === "saved")
      this.status.value = "saving";
    if (this.busy || !this.description) return;
    this.busy = true;
    try {
      let status = before;
      while (this.due.look || this.due.work || this.news) status = await this.step();
      this.status.value = status;
    } catch (error) {
      this.status.value = "failed";
      const advice = "Use Save to keep it as a file, or delete recent analyses to make room.";
      const cause = `This browser's storage is full or denied (${messageOf(error)})`;
      if (before !== "failed") notify("bad", `${cause}, so your work is not being kept. ${advice}`);
    }
    this.busy = false;
  }

  private async step(): Promise<"saved" | "outdated" | "deleted"> {
    const stores = await begin("readwrite");
    const stored = await stores.analyses.get(this.id.peek());
    const { due } = this;
    this.due = { look: false, work: false, data: false };
    this.news = false;
    if (this.discarded) return "deleted";
    const isOwn = (stored?.revision ?? 0) === this.revision;
    if (due.work || (due.look && isOwn)) {
      await this.write(stores, isOwn, due).catch((error) => {
        this.due = { look: true, work: this.due.work || due.work, data: this.due.data || due.data };
        throw error;
      });
      // The start page, when it is next shown, has its place for this one already.
      if (!stored || !isOwn) void refreshList();
      if (stored && !isOwn) this.owner?.becameCopy();
    } else if (!stored) {
      return "deleted";
    } else if (!isOwn) {
      if (stored.dataRevision !== this.dataRevision) return "outdated";
      this.revision = stored.revision;
      this.description = stored;
      this.owner?.follow(stored.state);
    }
    return "saved";
  }

  private async write(
    { transaction, analyses, parts: store }: Awaited<ReturnType<typeof begin<"readwrite">>>,
    isOwn: boolean,
    due: typeof this.due,
  ): Promise<void> {
    const id = isOwn ? this.id.peek() : freshId();
    const first = isOwn ? this.firstChanged : 0;
    const { parts, fingerprint, sample } = this;
    const { title, summary, state } = this.description!;
    const revision = this.revision + +due.work;
    const dataRevision = due.data ? revision : this.dataRevision;
    const saved = { id, revision, dataRevision, title, summary, state, fingerprint, sample };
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
    this.dataRevision = dataRevision;
    this.id.value = id;
    if (due.work) otherTabs.postMessage(id);
  }
}

function freshId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
