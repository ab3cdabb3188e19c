import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../engine/query";
import type { ComparisonCell, ComparisonStep, SuspectId } from "../generated/types";
import { Await, Choice, Scroller, Section, Sentence } from "../ui/parts";
import type { Viewer } from "../workspace/workspace";

const ROWS = 200;
const DEEPEST_INDENT = 12;
const MARKS: Record<ComparisonStep, string> = {
  enter: "→ ",
  exit: "← ",
  point: "",
  gap: "gap",
  reboot: "reboot",
  line_end: "end of line",
};

export function Comparison({ workspace, suspect }: Viewer & { suspect: SuspectId }): VNode {
  const [offset, setOffset] = useState<number>();
  const answer = useQuery(workspace, (core) => core.comparison(suspect, offset, ROWS), [
    suspect,
    offset,
  ]);
  const shown = answer.value;
  const moves: [number | undefined, string][] = [[undefined, "Parting"]];
  if (shown?.offset) moves.unshift([Math.max(0, shown.offset - ROWS), "Earlier"]);
  if (shown && shown.offset + ROWS < shown.row_count) moves.push([shown.offset + ROWS, "Later"]);
  const tools =
    moves.length > 1 ? (
      <Choice label="Stretch" options={moves} value={offset} onChange={setOffset} />
    ) : undefined;
  return (
    <Section
      title="Where they part"
      about="A failing run beside the passing run most like it."
      tools={tools}
    >
      <Await answer={answer}>
        {(it) => {
          const outermost = Math.min(
            ...it.rows.map((row) => (row.failing ?? row.passing)?.depth ?? 0),
          );
          return (
            <>
              <Scroller label="The two runs" class="box tall fit" focus={it}>
                <table class="code sides">
                  <thead>
                    <tr>
                      <th>✗ Failing: {it.failing_run}</th>
                      <th>✓ Passing: {it.passing_run}</th>
                    </tr>
                  </thead>
                  <tbody>
                    {it.rows.map((row, index) => (
                      <tr key={index} class={it.offset + index === it.parting ? "focus" : ""}>
                        <Cell
                          cell={row.failing}
                          outermost={outermost}
                          tone={row.same ? "" : "failing"}
                        />
                        <Cell
                          cell={row.passing}
                          outermost={outermost}
                          tone={row.same ? "" : "passing"}
                        />
                      </tr>
                    ))}
                  </tbody>
                </table>
              </Scroller>
              <p class="about">
                <Sentence text={it.summary} />
              </p>
            </>
          );
        }}
      </Await>
    </Section>
  );
}

function Cell({
  cell,
  outermost,
  tone,
}: {
  cell: ComparisonCell | null;
  outermost: number;
  tone: string;
}): VNode {
  if (!cell) return <td class="absent" />;
  const indent = " ".repeat(Math.max(0, Math.min(cell.depth - outermost, DEEPEST_INDENT)));
  const text = `${indent}${MARKS[cell.step]}${cell.name}`;
  return (
    <td class={tone} title={cell.name}>
      {cell.suspect ? <strong>{text}</strong> : text}
    </td>
  );
}
