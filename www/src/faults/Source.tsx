import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useQuery } from "../engine/query";
import type { Location } from "../generated/types";
import { Await, Scroller } from "../ui/parts";
import { pick, sourceOf } from "../workspace/files";
import type { Viewer } from "../workspace/workspace";
import { highlighted } from "./highlight";

export function Source({ workspace, place }: Viewer & { place: Location }): VNode {
  const files = workspace.sourceFiles.value;
  const file = useMemo(() => sourceOf(place.file, files), [place.file, files]);
  const listing = useQuery(
    workspace,
    async (core) => file && core.listing(place.file, place.line, place.last_line, file.blob),
    [place],
    { of: file },
  );
  if (!file) {
    return (
      <div class="box empty">
        <p>
          Drop the folder that holds <code>{place.file}</code> to see line {place.line}. It stays on
          this machine, and out of links.
        </p>
        <button
          onClick={async () =>
            (workspace.sourceFiles.value = [...(await pick("folder")), ...files])
          }
        >
          Choose the source folder
        </button>
      </div>
    );
  }
  return (
    <Await answer={listing}>
      {(it) =>
        it?.lines.some((line) => line.wanted) ? (
          <Scroller label="Source" class="box tall" focus={it}>
            <table class="code source">
              <tbody>
                {it.lines.map(({ number, text, wanted, rank, heat }) => (
                  <tr key={number} class={wanted ? "focus" : ""} style={{ "--heat": heat ** 4 }}>
                    <td class="gutter">{number}</td>
                    <td class="gutter">
                      {rank && (
                        <span class="badge" title={`Rank ${rank} among the lines`}>
                          {rank}
                        </span>
                      )}
                    </td>
                    <td class="wide">{highlighted(text, place.file)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Scroller>
        ) : (
          <p class="box empty">
            This file has no line {place.line}. It may have changed since the recording.
          </p>
        )
      }
    </Await>
  );
}
