import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Answer } from "../generated/types";
import { leaveWhenDone, useKeys } from "../ui/keys";
import type { Viewer } from "../workspace/workspace";
import { VERDICTS } from "./answers";
import type { Judged, Review } from "./review";

const ANSWERS = Object.keys(VERDICTS) as Answer[];

/** The buttons and keys that judge the item in hand, and its note. With no item, only Undo's key. */
export function VerdictBar(props: Viewer & { review: Review; item?: Judged | null }): VNode {
  const { workspace, review, item } = props;
  const note = useRef<HTMLInputElement>(null);
  const moves = review.moves.value;
  // While the user types, the field is ahead of every answer from the worker.
  useLayoutEffect(() => {
    if (note.current && note.current !== document.activeElement)
      note.current.value = item?.note ?? "";
  }, [item?.id, item?.note, moves]);
  useKeys({
    ...Object.fromEntries(
      ANSWERS.map((it) => [VERDICTS[it].key, () => item && review.judge(it, "key")]),
    ),
    u: () => review.undo(),
    e: () => note.current?.focus(),
  });
  return (
    <>
      {item && (
        <div class="buttons verdicts">
          {ANSWERS.map((it) => (
            <button
              key={it}
              class={it}
              title={VERDICTS[it].about}
              aria-pressed={item.answer === it}
              onClick={() => review.judge(it, "click")}
            >
              {VERDICTS[it].title} <kbd aria-hidden="true">{VERDICTS[it].key}</kbd>
            </button>
          ))}
          <button disabled={!workspace.state.value.verdicts.length} onClick={() => review.undo()}>
            Undo <kbd aria-hidden="true">u</kbd>
          </button>
          <input
            ref={note}
            class="grow"
            aria-label="Note"
            placeholder={`A note on this ${review.noun}`}
            onInput={(event) => review.note(item.id, event.currentTarget.value)}
            onBlur={() => review.finishNote()}
            onKeyDown={leaveWhenDone}
          />
        </div>
      )}
      <p class="said about" aria-live="polite">
        {review.said.value}
      </p>
    </>
  );
}

/** A verdict in a list. */
export function AnswerLabel({ answer }: { answer: Answer }): VNode {
  return (
    <span class={`label ${answer}`}>
      {VERDICTS[answer].sign} {answer}
    </span>
  );
}
