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
import type { Viewer } from "../workspace/workspace";

interface Tab {
  view: View;
  title: string;
  component: FunctionComponent<Viewer>;
  suits: (overview: Overview) => boolean;
}

const labelled = (overview: Overview) => overview.labelled_runs > 0;
const always = () => true;

export const TABS: Tab[] = [
  { view: "suspects", title: "Suspects", component: SuspectsView, suits: labelled },
  { view: "graph", title: "Behavior graph", component: GraphView, suits: labelled },
  { view: "boost", title: "Precision boost", component: BoostView, suits: labelled },
  { view: "classifier", title: "Classifier", component: ClassifierView, suits: labelled },
  { view: "anomalies", title: "Anomalies", component: AnomaliesView, suits: always },
  { view: "map", title: "Map", component: MapView, suits: always },
  { view: "events", title: "Events", component: EventsView, suits: always },
  { view: "runs", title: "Runs", component: RunsView, suits: (it) => it.runs > 1 || labelled(it) },
];

/** The backtrace has no tab of its own: it stands beside the suspects. */
export function tabOf(view: View): Tab {
  return TABS.find((tab) => tab.view === view) ?? TABS[0]!;
}
