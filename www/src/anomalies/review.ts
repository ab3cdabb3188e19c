// The user's side of a review: which group is in hand, and the verdicts on it.

import { signal } from "@preact/signals";
import type { Calls } from "../engine/engine";
import type { Answer, Verdict } from "../generated/types";
import type { Workspace } from "../workspace/workspace";

const SEARCHED_AT_ONCE = 200;

export class Review {
  /** The row to scroll to, after the selection has moved by something other than the list. */
  readonly reveal = signal<{ index: number }>();
  /** During a capture, the place in the list that the selected group keeps. */
  readonly pinned = signal<number>();
  /** What the last key did, where the list does not show it. */
  readonly said = signal("");
  /** The group that was judged when none was left. One key too many must not judge it again. */
  private last?: number;
  /** The note being typed, which the next letter replaces. */
  private typing?: { id: number; verdict: Verdict };

  constructor(private readonly workspace: Workspace) {}

  select(group: number, occurrence = 0, pinned?: number): void {
    this.pinned.value = pinned;
    this.said.value = "";
    this.last = undefined;
    this.workspace.select({ segment_group: group, occurrence });
  }

  /** Selects a group and scrolls to it, unless the user has meanwhile left the group `from`. */
  async visit(id: number, occurrence = 0, from = this.selected): Promise<void> {
    const group = await this.workspace.engine.peek().ask((core) => core.group(id));
    if (!group || this.selected !== from) return;
    this.select(id, occurrence, group.rank - 1);
    this.reveal.value = { index: group.rank - 1 };
  }

  /** Judges the group in hand and goes on to the next. */
  judge(answer: Answer, by: "key" | "click"): void {
    this.workspace.finishDraft();
    this.workspace.inTurn(async () => {
      const from = this.selected;
      const id = await this.inHand();
      if (id === undefined || (by === "key" && id === this.last)) return;
      const verdict = await this.ask(async (core) =>
        core.verdict(id, answer, (await core.group(id))?.note ?? ""),
      );
      if (!verdict) return;
      this.workspace.update({ verdicts: [...this.verdicts, verdict] });
      const next = await this.ask((core) => this.next(core));
      await this.visit(next ?? id, 0, from);
      if (next !== undefined || this.selected !== id) return;
      this.last = id;
      const which = this.workspace.search.peek() ? " that matches the search" : "";
      this.said.value = `Every segment${which} is judged. To change a verdict, select its row.`;
    });
  }

  /** Stores a note letter by letter. All that is typed in one go is one step to undo. */
  note(id: number, note: string): void {
    this.workspace.inTurn(async () => {
      const last = this.verdicts.at(-1);
      const goesOn = last && this.typing?.id === id && this.typing.verdict === last;
      const verdict = goesOn
        ? { ...last, note }
        : await this.ask(async (core) =>
            core.verdict(id, (await core.group(id))?.answer ?? null, note),
          );
      if (!verdict) return;
      this.typing = { id, verdict };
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
      const id = await this.ask((core) => core.subjectOf(undone));
      const group = id === undefined ? null : await this.ask((core) => core.group(id));
      if (group) await this.visit(group.id);
      const isNote = !undone.answer || undone.answer === group?.answer;
      const place = group ? "this segment" : "a segment that is not in this cut";
      this.said.value = `Undid ${isNote ? "the note" : `“${undone.answer}”`} on ${place}.`;
    });
  }

  /** Selects the next group to review, if none is selected. */
  begin(): void {
    this.workspace.inTurn(async () => {
      const { selected } = this;
      const id = await this.inHand();
      if (id !== undefined && (id !== selected || !this.reveal.peek())) {
        await this.visit(id, this.workspace.state.peek().selection.occurrence, selected);
      }
    });
  }

  private get selected(): number | null {
    return this.workspace.state.peek().selection.segment_group;
  }

  private get verdicts(): Verdict[] {
    return this.workspace.state.peek().verdicts;
  }

  private ask<T>(call: (core: Calls) => Promise<T>): Promise<T> {
    return this.workspace.engine.peek().ask(call);
  }

  private async inHand(): Promise<number | undefined> {
    const { selected } = this;
    return this.ask(async (core) => {
      const exists = selected !== null && (await core.group(selected));
      return exists ? selected : this.next(core);
    });
  }

  /** The most suspect of the listed groups that have no verdict. */
  private async next(core: Calls): Promise<number | undefined> {
    const search = this.workspace.search.peek();
    if (!search) return core.nextToReview();
    for (let offset = 0; ; offset += SEARCHED_AT_ONCE) {
      const { groups } = await core.groups(search, offset, SEARCHED_AT_ONCE);
      const next = groups.find((group) => !group.answer);
      if (next || !groups.length) return next?.id;
    }
  }
}
