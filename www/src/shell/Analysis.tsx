// The frame around every view of an open analysis.

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CapturePanel } from "../capture/CapturePanel";
import { ShareDialog, saveBundle } from "../share/ShareDialog";
import { counted } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Sentence } from "../ui/parts";
import { pick } from "../workspace/files";
import { openFiles } from "../workspace/open";
import { sampleOf } from "../workspace/samples";
import type { Viewer } from "../workspace/workspace";
import { AdvancedDialog } from "./AdvancedDialog";
import { dialog } from "./dialog";
import { ReadingDialog } from "./ReadingDialog";
import { TABS, tabOf } from "./views";

// Saving is over in a blink, so its text differs too little to flicker.
const AUTOSAVE = {
  saving: "Saving in this browser",
  saved: "Saved in this browser",
  failed: "⚠ Not saved",
};

/** The part of the top bar that belongs to the analysis. */
export function AnalysisTools({ workspace }: Viewer): VNode {
  const search = useRef<HTMLInputElement>(null);
  const unsaved = workspace.engine.value.stopped.value ? "failed" : "saving";
  const status = workspace.dataUnsaved.value ? unsaved : workspace.autosave.status.value;
  useKeys({
    "/": () => search.current?.select(),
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
      />
      <span class={`autosave ${status}`}>{AUTOSAVE[status]}</span>
      <input
        ref={search}
        type="search"
        aria-label="Search"
        placeholder="Search  /"
        value={workspace.search.value}
        onInput={(event) => (workspace.search.value = event.currentTarget.value)}
        onKeyDown={(event) => ["Enter", "Escape"].includes(event.key) && event.currentTarget.blur()}
      />
      <button title="Download the analysis as a bundle file" onClick={() => saveBundle(workspace)}>
        Save
      </button>
      <button class="primary" onClick={() => (dialog.value = "share")}>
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
        {tabs.map((tab) => (
          <button
            key={tab.view}
            aria-current={tab === shown ? "page" : undefined}
            onClick={go(tab.view)}
          >
            {tab.title}
          </button>
        ))}
        <span class="grow" />
        <button onClick={() => (dialog.value = "advanced")}>Advanced</button>
      </nav>
      {stopped ? (
        <div class="empty" role="alert">
          <p>{stopped.message}</p>
          <button onClick={() => workspace.reload()}>Run again</button>
        </div>
      ) : (
        <shown.component workspace={workspace} />
      )}
      {dialog.value === "share" && <ShareDialog workspace={workspace} onClose={close} />}
      {dialog.value === "reading" && <ReadingDialog workspace={workspace} onClose={close} />}
      {dialog.value === "advanced" && <AdvancedDialog workspace={workspace} onClose={close} />}
    </main>
  );
}
