// The user's side of a review: which group is in hand, and the verdicts on it.

import { signal } from "@preact/signals";
import type { Answer } from "../generated/types";
import { notifyError } from "../workspace/notices";
import type { Workspace } from "../workspace/workspace";

export class Review {
  /** The row to scroll to, after the selection has moved by something other than the list. */
  readonly reveal = signal<{ index: number }>();
  /** During a capture, the place in the list that the selected group keeps. */
  readonly pinned = signal<number>();
  /** The groups of this page's verdicts, so that undoing one returns to it. */
  private readonly judged: number[] = [];
  private turn = Promise.resolve();

  constructor(private readonly workspace: Workspace) {}

  select(group: number, occurrence = 0, pinned?: number): void {
    this.pinned.value = pinned;
    this.workspace.select({ segment_group: group, occurrence });
  }

  /** Selects a group and scrolls to it, unless the user has meanwhile left the group `from`. */
  async visit(id: number, occurrence = 0, from = this.selected): Promise<void> {
    const group = await this.workspace.engine.peek().ask((core) => core.group(id));
    if (!group || this.selected !== from) return;
    this.select(id, occurrence, group.rank - 1);
    this.reveal.value = { index: group.rank - 1 };
  }

  /** Judges the group in hand and goes on to the next, unless only its note has changed. */
  judge(answer: Answer, note?: string): void {
    this.inTurn(async () => {
      const from = this.selected;
      const id = await this.inHand();
      if (id === undefined) return;
      const verdict = await this.workspace.engine.peek().ask(async (core) => {
        return core.verdict(
          id,
          answer,
          note ?? this.workspace.drafts.get(id) ?? (await core.group(id))?.note ?? "",
        );
      });
      if (!verdict) return;
      this.workspace.drafts.delete(id);
      this.judged.push(id);
      this.workspace.update({ verdicts: [...this.workspace.state.peek().verdicts, verdict] });
      const next = await this.workspace.engine.peek().ask((core) => core.nextToReview());
      await this.visit(note === undefined ? (next ?? id) : id, 0, from);
    });
  }

  undo(): void {
    this.inTurn(async () => {
      this.workspace.update({ verdicts: this.workspace.state.peek().verdicts.slice(0, -1) });
      const id = this.judged.pop();
      if (id !== undefined) await this.visit(id);
    });
  }

  /** Selects the next group to review, if none is selected. */
  begin(): void {
    this.inTurn(async () => {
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

  private async inHand(): Promise<number | undefined> {
    const { selected } = this;
    return this.workspace.engine.peek().ask(async (core) => {
      const exists = selected !== null && (await core.group(selected));
      return exists ? selected : core.nextToReview();
    });
  }

  /** Keys may come faster than rankings, and each must act on the group that the last one led to. */
  private inTurn(step: () => Promise<void>): void {
    const report = (error: unknown) =>
      this.workspace.engine.peek().stopped.peek() ?? notifyError(error);
    this.turn = this.turn.then(step).catch((error) => void report(error));
  }
}
