// The tabs, and the view behind each.

import type { FunctionComponent } from "preact";
import { AnomaliesView } from "../anomalies/AnomaliesView";
import { EventsView } from "../anomalies/EventsView";
import { MapView } from "../anomalies/MapView";
import { BoostView } from "../faults/BoostView";
import { ClassifierView } from "../faults/ClassifierView";
import { GraphView } from "../faults/GraphView";
import { RunsView } from "../faults/RunsView";
import { SuspectsView } from "../faults/SuspectsView";
import type { Overview, View } from "../generated/types";
import { LogView } from "../log/LogView";
import { SidesView } from "../log/SidesView";
import type { Viewer } from "../workspace/workspace";

interface Tab {
  view: View;
  title: string;
  about: string;
  component: FunctionComponent<Viewer>;
  suits: (overview: Overview) => boolean;
}

const labelled = (overview: Overview) => overview.labelled_runs > 0;
const always = () => true;

const TABS: Tab[] = [
  {
    view: "suspects",
    title: "Suspects",
    about: "Where failing runs differ from passing ones",
    component: SuspectsView,
    suits: labelled,
  },
  {
    view: "graph",
    title: "Behavior graph",
    about: "Which function calls or follows which",
    component: GraphView,
    suits: labelled,
  },
  {
    view: "boost",
    title: "Precision boost",
    about: "In which functions failure begins to show",
    component: BoostView,
    suits: labelled,
  },
  {
    view: "classifier",
    title: "Classifier",
    about: "How well calls alone foretell failure",
    component: ClassifierView,
    suits: labelled,
  },
  {
    view: "log",
    title: "Log",
    about: "What went wrong, beside the lines themselves",
    component: LogView,
    suits: (it) => it.has_lines,
  },
  {
    view: "sides",
    title: "Bad beside good",
    about: "Where a boot parts from another, or from a baseline",
    component: SidesView,
    suits: (it) => it.is_log,
  },
  {
    view: "anomalies",
    title: "Anomalies",
    about: "The odd stretches of the trace",
    component: AnomaliesView,
    suits: always,
  },
  {
    view: "map",
    title: "Map",
    about: "Which stretches are alike",
    component: MapView,
    suits: always,
  },
  {
    view: "events",
    title: "Events",
    about: "What occurs in the trace, and how often",
    component: EventsView,
    suits: always,
  },
  {
    view: "runs",
    title: "Runs",
    about: "Which runs pass and which fail",
    component: RunsView,
    suits: (it) => it.runs > 1 || labelled(it),
  },
];

/** Lines of trace points say little, so there the Log comes last. */
export function tabsOf(overview: Overview, shown: Tab): Tab[] {
  const isLast = (tab: Tab) => +(tab.view === "log" && !overview.is_log);
  const tabs = TABS.filter((tab) => tab === shown || tab.suits(overview));
  return tabs.toSorted((one, other) => isLast(one) - isLast(other));
}

/** The backtrace has no tab of its own: it stands beside the suspects. */
export function tabOf(view: View): Tab {
  return TABS.find((tab) => tab.view === view) ?? TABS[0]!;
}
