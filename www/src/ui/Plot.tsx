import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import { notifyError } from "../workspace/notices";
import { colour, dark } from "./theme";

interface Props {
  label: string;
  height: number;
  /** Called once for each theme. Its hooks must read whatever changes through a ref. */
  options: () => Omit<uPlot.Options, "width" | "height">;
  data: uPlot.AlignedData;
  onClick?: (index: number) => void;
}

export function Plot({ label, height, options, data, onClick }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  // Most visits draw no plot, so the library is no part of the first load.
  const [library, setLibrary] = useState<{ default: typeof uPlot }>();
  useEffect(() => void import("uplot").then(setLibrary, notifyError), []);
  useEffect(() => {
    if (!library) return;
    const element = box.current!;
    const made = new library.default(
      { ...options(), width: element.clientWidth, height },
      data,
      element,
    );
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [library, dark.value]);
  useEffect(() => plot.current?.setData(data), [data]);

  function click(): void {
    const index = plot.current?.cursor.idxs?.[1];
    if (index != null) onClick?.(index);
  }
  return (
    <div
      ref={box}
      class="plot"
      role="img"
      aria-label={label}
      style={{ minHeight: `${height}px` }}
      onClick={click}
    />
  );
}

export function axis(more: uPlot.Axis = {}): uPlot.Axis {
  const line = { stroke: colour("line"), width: 1 };
  const font = "11px system-ui, sans-serif";
  return {
    stroke: colour("dim"),
    font,
    labelFont: font,
    grid: line,
    ticks: { ...line, size: 4 },
    ...more,
  };
}
