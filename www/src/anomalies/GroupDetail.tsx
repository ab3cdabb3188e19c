import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useQuery } from "../engine/query";
import type { Answer, GroupDetail as Detail } from "../generated/types";
import { counted, number, time } from "../ui/format";
import { leaveWhenDone, useKeys } from "../ui/keys";
import { Await, Scroller, Section, Sentences } from "../ui/parts";
import type { Reviewer } from "./AnomaliesView";
import { VERDICTS } from "./verdicts";

export function GroupDetail({ workspace, review }: Reviewer): VNode {
  const { selection, verdicts } = workspace.state.value;
  const { segment_group: id, occurrence } = selection;
  const answer = useQuery(
    workspace,
    async (core) => (id === null ? null : core.detail(id, occurrence)),
    [id, occurrence],
  );
  const shared = useQuery(workspace, (core) => core.sharedByBugs()).value ?? [];
  const note = useRef<HTMLInputElement>(null);
  const shown = answer.value?.group;
  // While the user types, the field is ahead of every answer from the worker.
  useLayoutEffect(() => {
    if (note.current && note.current !== document.activeElement)
      note.current.value = shown?.note ?? "";
  }, [shown?.id, shown?.note]);
  const count = answer.value?.group.count ?? 1;
  const step = (by: number) => () =>
    workspace.select({ occurrence: (occurrence + by + count) % count });
  const answers = Object.keys(VERDICTS) as Answer[];
  useKeys({
    ...Object.fromEntries(
      answers.map((it) => [VERDICTS[it].key, () => id !== null && review.judge(it, "key")]),
    ),
    u: () => review.undo(),
    e: () => note.current?.focus(),
    "[": step(-1),
    "]": step(1),
  });

  return (
    <Await answer={answer}>
      {(detail) => {
        if (!detail)
          return (
            <p class="empty">
              Select a segment, or press <kbd>j</kbd>.
            </p>
          );
        const { group, occurrence: at } = detail;
        const place = [
          at.node,
          at.time !== null && time(at.time),
          at.line !== null && `line ${number(at.line)}`,
        ];
        return (
          <>
            <header class="headline">
              <h2>Segment {number(at.segment)}</h2>
              <span class="about grow">{[at.run, ...place].filter(Boolean).join(" · ")}</span>
              {group.count > 1 && (
                <span class="buttons">
                  <button class="quiet" aria-label="Previous equal segment" onClick={step(-1)}>
                    ‹
                  </button>
                  <span class="about">
                    {number(at.index + 1)} of {number(group.count)} equal
                  </span>
                  <button class="quiet" aria-label="Next equal segment" onClick={step(1)}>
                    ›
                  </button>
                </span>
              )}
            </header>
            <div class="buttons verdicts">
              {answers.map((it) => (
                <button
                  key={it}
                  class={it}
                  title={VERDICTS[it].about}
                  aria-pressed={group.answer === it}
                  onClick={() => review.judge(it, "click")}
                >
                  {VERDICTS[it].title} <kbd aria-hidden="true">{VERDICTS[it].key}</kbd>
                </button>
              ))}
              <button disabled={!verdicts.length} onClick={() => review.undo()}>
                Undo <kbd aria-hidden="true">u</kbd>
              </button>
              <input
                ref={note}
                key={group.id}
                class="grow"
                aria-label="Note"
                placeholder="A note on this segment"
                onInput={(event) => review.note(group.id, event.currentTarget.value)}
                onBlur={() => review.finishNote()}
                onKeyDown={leaveWhenDone}
              />
            </div>
            <p class="said about" aria-live="polite">
              {review.said.value}
            </p>
            <div class="evidence">
              <Sentences texts={detail.reasons} />
            </div>
            <div class="pair">
              <Alignment detail={detail} />
              <div>
                {shared.length > 0 && (
                  <Section
                    title="What the confirmed bugs share"
                    about="The steps that best set them apart from all other segments."
                  >
                    <Scroller label="What they share" class="shared">
                      <Sentences texts={shared.map((suspect) => suspect.evidence)} />
                    </Scroller>
                  </Section>
                )}
                <RawLines detail={detail} />
              </div>
            </div>
          </>
        );
      }}
    </Await>
  );
}

function Alignment({ detail }: { detail: Detail }): VNode {
  const [before, after] = detail.omitted;
  const omitted = (count: number) =>
    count > 0 && (
      <tr>
        <td colSpan={2} class="about">
          … {counted(count, "event")}
        </td>
      </tr>
    );
  const legend = [
    detail.alignment.some((step) => step.surprising) && "⚑ surprises most.",
    "+ is only here, − only there.",
    detail.alignment.some((step) => step.event?.includes("<*>")) && "<*> is any value.",
  ];
  return (
    <Section title="Beside the nearest ordinary segment" about={legend.filter(Boolean).join(" ")}>
      <Scroller label="The two segments" class="box tall fit" focus={`${detail.group.id}`}>
        <table class="code sides steps">
          <thead>
            <tr>
              <th>This segment</th>
              <th>Ordinary{detail.ordinary_count > 0 && ` (×${number(detail.ordinary_count)})`}</th>
            </tr>
          </thead>
          <tbody>
            {omitted(before)}
            {detail.alignment.map(({ event, ordinary, surprising }, index) => (
              <tr key={index} class={surprising ? "focus flagged" : ""}>
                <td
                  title={event ?? ""}
                  class={event === ordinary ? "" : event ? "failing" : "absent"}
                >
                  {event}
                </td>
                <td
                  title={ordinary ?? ""}
                  class={event === ordinary ? "" : ordinary ? "passing" : "absent"}
                >
                  {ordinary}
                </td>
              </tr>
            ))}
            {omitted(after)}
          </tbody>
        </table>
      </Scroller>
    </Section>
  );
}

function RawLines({ detail: { occurrence } }: { detail: Detail }): VNode | null {
  if (!occurrence.raw.length) return null;
  return (
    <Section title="Raw lines" about={occurrence.source}>
      <Scroller label="Raw lines" class="box tall fit" focus={occurrence.segment}>
        <table class="code raw">
          <tbody>
            {occurrence.raw.map((line) => (
              <tr key={line.number} class={line.inside ? "focus" : "about"}>
                <td class="gutter">{line.number}</td>
                <td class="wide">{line.text}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Section>
  );
}
