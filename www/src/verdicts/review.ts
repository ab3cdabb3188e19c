// The user's side of a review, of findings or of segments: which one is in hand, and the verdicts on it.

import { signal } from "@preact/signals";
import type { Calls } from "../engine/engine";
import type { Answer, Subject, Verdict } from "../generated/types";
import type { Workspace } from "../workspace/workspace";

/** What a finding and a group of segments have in common. */
export interface Judged {
  id: number;
  rank: number;
  answer: Answer | null;
  note: string;
}

export abstract class Review<Item extends Judged = Judged> {
  /** The row to scroll to, after the selection has moved by something other than the list. */
  readonly reveal = signal<{ index: number }>();
  /** What the last key did, where the list does not show it. */
  readonly said = signal("");
  /** Counts the user's moves. An id is no sign of one: it can change as a log grows. */
  readonly moves = signal(0);
  /** The one that was judged when none was left. One key too many must not judge it again. */
  private last?: number;
  /** The note being typed, which the next letter replaces. */
  private typing?: Verdict;

  constructor(protected readonly workspace: Workspace) {}

  abstract readonly noun: string;
  protected abstract get selected(): number | null;
  protected abstract subject(id: number): Subject;
  /** The listed item that is, or is about, a subject. */
  protected abstract find(core: Calls, subject: Subject): Promise<Item | null>;
  /** The id of the first listed item that has no verdict. */
  protected abstract next(core: Calls): Promise<number | undefined>;
  protected abstract show(item: Item, occurrence: number): void;

  /** Which of them are listed, where not all are. */
  protected get listed(): string {
    return "";
  }

  /** Selects an item and scrolls to it, unless the user has meanwhile left the item `from`. */
  async visit(id: number, occurrence = 0, from = this.selected): Promise<void> {
    const item = await this.item(id);
    if (!item || this.selected !== from) return;
    this.show(item, occurrence);
    this.reveal.value = { index: item.rank - 1 };
  }

  /** Judges the item in hand and goes on to the next. */
  judge(answer: Answer, by: "key" | "click"): void {
    this.workspace.finishDraft();
    this.workspace.inTurn(async () => {
      const from = this.selected;
      const item = await this.inHand();
      if (!item || (by === "key" && item.id === this.last)) return;
      const verdict = await this.verdict(item, answer, item.note);
      if (!verdict) return;
      this.workspace.update({ verdicts: [...this.verdicts, verdict] });
      const next = await this.ask((core) => this.next(core));
      await this.visit(next ?? item.id, 0, from);
      if (next !== undefined || this.selected !== item.id) return;
      this.last = item.id;
      this.said.value = `Every ${this.noun}${this.listed} is judged. To change a verdict, select its row.`;
    });
  }

  /** Stores a note on the item in hand letter by letter. All that is typed in one go is one step to undo. */
  note(id: number, note: string): void {
    const moves = this.moves.peek();
    this.workspace.inTurn(async () => {
      const goesOn = this.typing && this.typing === this.verdicts.at(-1);
      const item = goesOn
        ? null
        : await this.item(moves === this.moves.peek() ? this.selected : id);
      const verdict = goesOn
        ? { ...this.typing!, note }
        : item && (await this.verdict(item, item.answer, note));
      if (!verdict) return;
      this.typing = verdict;
      this.workspace.draft({
        verdicts: [...this.verdicts.slice(0, goesOn ? -1 : undefined), verdict],
      });
    });
  }

  finishNote(): void {
    this.workspace.inTurn(() => (this.typing = undefined));
    this.workspace.finishDraft();
  }

  /** Takes back the last verdict or note, and shows what it was on. */
  undo(): void {
    this.workspace.inTurn(async () => {
      const undone = this.verdicts.at(-1);
      if (!undone) return;
      this.workspace.update({ verdicts: this.verdicts.slice(0, -1) });
      const subject = await this.ask<Subject | null>((core) => core.subjectOf(undone));
      const item = subject && (await this.ask((core) => this.find(core, subject)));
      if (item) await this.visit(item.id);
      const isNote = !undone.answer || undone.answer === item?.answer;
      const other = `a ${undone.kind ? "finding" : "segment"} that is not listed here`;
      const place = item ? `this ${this.noun}` : other;
      this.said.value = `Undid ${isNote ? "the note" : `“${undone.answer}”`} on ${place}.`;
    });
  }

  /** Notes that the user has selected something else. */
  protected moved(): void {
    this.said.value = "";
    this.last = undefined;
    this.moves.value++;
  }

  protected ask<T>(call: (core: Calls) => Promise<T>): Promise<T> {
    return this.workspace.engine.peek().ask(call);
  }

  protected async item(id: number | null | undefined): Promise<Item | null> {
    return id == null ? null : this.ask((core) => this.find(core, this.subject(id)));
  }

  /** The selected item, or else the next to review. */
  protected async inHand(): Promise<Item | null> {
    return (await this.item(this.selected)) ?? this.item(await this.ask((core) => this.next(core)));
  }

  private verdict(item: Item, answer: Answer | null, note: string): Promise<Verdict | null> {
    return this.ask((core) => core.verdict(this.subject(item.id), answer, note));
  }

  private get verdicts(): Verdict[] {
    return this.workspace.state.peek().verdicts;
  }
}
