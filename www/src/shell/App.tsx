import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { ConnectDialog } from "../capture/ConnectDialog";
import { HostedDialog } from "../share/HostedDialog";
import { Start } from "../start/Start";
import { useKeys } from "../ui/keys";
import { Sentence, capitalised } from "../ui/parts";
import { switchTheme } from "../ui/theme";
import { dropped } from "../workspace/files";
import { travelling } from "../workspace/navigation";
import { dismiss, notices, notify, notifyError } from "../workspace/notices";
import { atStart, current, hosted, openFiles, opening } from "../workspace/open";
import { Analysis, AnalysisTools } from "./Analysis";
import { dialog } from "./dialog";
import { HelpDialog } from "./HelpDialog";
import { Progress } from "./Progress";

const TONES = { good: "✓", info: "ℹ", bad: "⚠" };

export function App(): VNode {
  const workspace = atStart.value ? undefined : current.value;
  const dragging = useDrop();
  const close = () => (dialog.value = undefined);
  const goHome = () => (atStart.value = true);
  useKeys({ "?": () => (dialog.value = "help"), t: switchTheme, h: goHome });
  const title = workspace?.state.value.title;
  useEffect(() => void (document.title = title ? `${title} – tracesift` : "tracesift"), [title]);
  // A capture reads its file over and over, which is no reason to flash a bar.
  const busy =
    opening.value ?? (workspace?.capture?.running.value ? undefined : workspace?.engine.value);

  const working = useComputed(() => !!(opening.value ?? current.value?.engine.value.stage.value));

  return (
    <div class={dragging ? "app dragging" : "app"} data-working={working}>
      <header class="top">
        <h1>
          <button class="quiet brand" title="Start page (h)" onClick={goHome}>
            tracesift
          </button>
        </h1>
        {workspace ? (
          <AnalysisTools key={workspace} workspace={workspace} />
        ) : (
          <span class="grow" />
        )}
        <button
          class="quiet"
          title="Switch theme (t)"
          aria-label="Switch theme"
          onClick={switchTheme}
        >
          ◐
        </button>
        <button
          class="quiet"
          title="Keys (?)"
          aria-label="Keys"
          onClick={() => (dialog.value = "help")}
        >
          ?
        </button>
      </header>
      <div class="notices" role="status">
        {notices.value.map((notice) => (
          <div key={notice.text} class={`notice ${notice.tone}`}>
            <span aria-hidden="true">{TONES[notice.tone]}</span>
            <p>
              <Sentence text={capitalised(notice.text)} />
            </p>
            {notice.action && <button onClick={notice.action.run}>{notice.action.title}</button>}
            <button class="quiet" aria-label="Dismiss" onClick={() => dismiss(notice)}>
              ✕
            </button>
          </div>
        ))}
      </div>
      {workspace ? (
        <Analysis key={workspace} workspace={workspace} />
      ) : travelling.value ? (
        <main class="empty pending">Loading…</main>
      ) : (
        <Start />
      )}
      {busy && <Progress engine={busy} />}
      {dialog.value === "help" && <HelpDialog onClose={close} />}
      {dialog.value === "connect" && <ConnectDialog capture={workspace?.capture} onClose={close} />}
      {hosted.value && <HostedDialog {...hosted.value} />}
    </div>
  );
}

/** Takes files anywhere on the page, and tells whether some are being dragged over it. */
function useDrop(): boolean {
  const [dragging, setDragging] = useState(false);
  useLayoutEffect(() => {
    document.ondragover = (event) => {
      event.preventDefault();
      setDragging(event.dataTransfer?.types.includes("Files") ?? false);
    };
    document.ondragleave = (event) => event.relatedTarget ?? setDragging(false);
    document.ondrop = (event) => {
      event.preventDefault();
      setDragging(false);
      if (event.dataTransfer) take(event.dataTransfer).catch(notifyError);
    };
  }, []);
  return dragging;
}

async function take(transfer: DataTransfer): Promise<void> {
  const files = await dropped(transfer);
  const workspace = atStart.peek() ? undefined : current.peek();
  if (!workspace || !(await workspace.isSource(files))) return openFiles(files);
  workspace.sourceFiles.value = files;
  const action = { title: "Open the traces in it", run: () => openFiles(files) };
  notify(
    "info",
    "Taken as the program's source. The ranking is still that of the open runs.",
    action,
  );
}
