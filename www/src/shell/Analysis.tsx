// The frame around every view of an open analysis.

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CapturePanel } from "../capture/CapturePanel";
import { ShareDialog, saveBundle } from "../share/ShareDialog";
import { counted } from "../ui/format";
import { leaveWhenDone, useKeys } from "../ui/keys";
import { Problem, Sentence } from "../ui/parts";
import { pick } from "../workspace/files";
import { openFiles } from "../workspace/open";
import { sampleOf } from "../workspace/samples";
import type { Viewer } from "../workspace/workspace";
import { AdvancedDialog } from "./AdvancedDialog";
import { dialog } from "./dialog";
import { ReadingDialog } from "./ReadingDialog";
import { TABS, tabOf } from "./views";

const AUTOSAVE = { saving: "Saving", saved: "Saved", failed: "⚠ Not saved" };

/** The part of the top bar that belongs to the analysis. */
export function AnalysisTools({ workspace }: Viewer): VNode {
  const search = useRef<HTMLInputElement>(null);
  // A capture stores its own bytes. Other data needs the worker to pack it.
  const unsaved = workspace.engine.value.stopped.value && !workspace.capture ? "failed" : "saving";
  const stored = workspace.autosave.status.value;
  const status = workspace.dataUnsaved.value && stored !== "failed" ? unsaved : stored;
  useKeys({
    "/": () => (search.current?.focus(), search.current?.select()),
    l: () => (dialog.value = "share"),
    o: async () => openFiles(await pick("files")),
  });
  return (
    <>
      <input
        class="title"
        aria-label="Title"
        defaultValue={workspace.state.peek().title}
        onChange={(event) => workspace.update({ title: event.currentTarget.value })}
        onKeyDown={leaveWhenDone}
      />
      <span class={`autosave ${status}`}>
        {AUTOSAVE[status]}
        <span> in this browser</span>
      </span>
      <input
        ref={search}
        type="search"
        aria-label="Search"
        placeholder="Search  /"
        value={workspace.search.value}
        onInput={(event) => (workspace.search.value = event.currentTarget.value)}
        onKeyDown={leaveWhenDone}
      />
      <button
        title="Download a bundle: one file with the data, settings and verdicts"
        onClick={() => saveBundle(workspace)}
      >
        Save
      </button>
      <button
        class="primary"
        title="Make a link or a report (l)"
        onClick={() => (dialog.value = "share")}
      >
        Share
      </button>
    </>
  );
}

export function Analysis({ workspace }: Viewer): VNode {
  const overview = workspace.overview.value;
  const shown = tabOf(workspace.state.value.view);
  const tabs = TABS.filter((tab) => tab === shown || tab.suits(overview));
  const stopped = workspace.engine.value.stopped.value;
  const sample = sampleOf(workspace.autosave.sample);
  const close = () => (dialog.value = undefined);
  // Back can leave an analysis with its dialog open, which the next one must not inherit.
  useLayoutEffect(() => close, []);
  const go = (view: typeof shown.view) => () => {
    workspace.search.value = "";
    workspace.update({ view });
  };
  useKeys(Object.fromEntries(tabs.map((tab, index) => [index + 1, go(tab.view)])));

  return (
    <main class="analysis">
      <div class="strip">
        <p>{overview.text}</p>
        <button class="link" onClick={() => (dialog.value = "reading")}>
          {overview.warnings.length
            ? `⚠ ${counted(overview.warnings.length, "warning")}`
            : "Read it differently"}
        </button>
        {sample && (
          <p class="answer">
            <strong>The bug:</strong> <Sentence text={sample.bug} />
          </p>
        )}
      </div>
      {workspace.capture && <CapturePanel workspace={workspace} capture={workspace.capture} />}
      <nav class="tabs" aria-label="Views">
        {tabs.map((tab, index) => (
          <button
            key={tab.view}
            aria-current={tab === shown ? "page" : undefined}
            title={`${tab.about} (${index + 1})`}
            onClick={go(tab.view)}
          >
            {tab.title}
          </button>
        ))}
        <span class="grow" />
        <button onClick={() => (dialog.value = "advanced")}>Advanced</button>
      </nav>
      {stopped ? (
        <Problem text={stopped.message}>
          <button onClick={() => workspace.reload()}>Run again</button>
        </Problem>
      ) : (
        <shown.component workspace={workspace} />
      )}
      {dialog.value === "share" && <ShareDialog workspace={workspace} onClose={close} />}
      {dialog.value === "reading" && <ReadingDialog workspace={workspace} onClose={close} />}
      {dialog.value === "advanced" && <AdvancedDialog workspace={workspace} onClose={close} />}
    </main>
  );
}
