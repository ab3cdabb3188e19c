import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../engine/query";
import type { Location, Suspect, SuspectReport } from "../generated/types";
import { Await, Scroller, Section, Sentence, Sentences } from "../ui/parts";
import { Split } from "../ui/Split";
import type { Viewer } from "../workspace/workspace";
import { Backtrace } from "./Backtrace";
import { Comparison } from "./Comparison";
import { Source } from "./Source";
import { SuspectList, WithSuspects, rankOf } from "./SuspectList";

export function SuspectsView({ workspace }: Viewer): VNode {
  return (
    <WithSuspects workspace={workspace}>
      {(report) => <Ranking workspace={workspace} report={report} />}
    </WithSuspects>
  );
}

/** A child asks before its parent, so the list is drawn without waiting for the detail. */
function Ranking({ workspace, report }: Viewer & { report: SuspectReport }): VNode {
  const selected = useQuery(workspace, (core) => core.suspect(), [
    workspace.state.value.selection.suspect,
  ]);
  return (
    <Split>
      <SuspectList workspace={workspace} report={report} selected={selected.value} />
      <Scroller label="The selected suspect" class="detail">
        <Sentences texts={report.advice} tone="warning" />
        <Await answer={selected}>
          {(suspect) =>
            suspect ? (
              <Detail workspace={workspace} suspect={suspect} />
            ) : (
              <p class="empty">Select a suspect.</p>
            )
          }
        </Await>
      </Scroller>
    </Split>
  );
}

function Detail({ workspace, suspect }: Viewer & { suspect: Suspect }): VNode {
  const id = { kind: suspect.kind, name: suspect.name };
  const [visit, setVisit] = useState<{ from: string; place: Location }>();
  const place = visit?.from === suspect.name ? visit.place : suspect.location;
  const onVisit = (to: Location) => setVisit({ from: suspect.name, place: to });
  const tie = suspect.rank === suspect.last_rank ? "rank" : "tied for ranks";
  return (
    <>
      <header class="headline">
        <h2>
          <code>{suspect.name}</code>
        </h2>
        <span class="about">
          {suspect.function && (
            <>
              in <code>{suspect.function}</code> ·{" "}
            </>
          )}
          {tie} {rankOf(suspect)} · score {suspect.score.toFixed(2)} of 1
        </span>
      </header>
      <p class="evidence">
        <Sentence text={suspect.evidence} />
      </p>
      {suspect.failing > 0 && <Backtrace workspace={workspace} suspect={id} onVisit={onVisit} />}
      <div class="pair">
        {place && (
          <Section
            title="Source"
            about={`${place.file}, line ${place.line}. Shading and badges mark the ten most suspect lines.`}
          >
            <Source workspace={workspace} place={place} />
          </Section>
        )}
        {suspect.failing > 0 && (
          <Comparison key={suspect.name} workspace={workspace} suspect={id} onVisit={onVisit} />
        )}
      </div>
    </>
  );
}
