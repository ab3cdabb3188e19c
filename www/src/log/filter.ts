import type { LogFilter } from "../generated/types";
import type { Workspace } from "../workspace/workspace";

export const NO_FILTER: LogFilter = {
  search: "",
  regex: false,
  context: false,
  level: null,
  node: null,
  tag: null,
  only: [],
  hidden: [],
  range: null,
  unfold: false,
  toggled: [],
};

export function filterOf(workspace: Workspace): LogFilter {
  return workspace.state.value.selection.filter ?? NO_FILTER;
}

/** An empty filter is left out, so that it costs a link nothing. */
export function narrow(workspace: Workspace, changes: Partial<LogFilter>): void {
  const filter = { ...filterOf(workspace), ...changes };
  const isEmpty = JSON.stringify(filter) === JSON.stringify(NO_FILTER);
  workspace.select({ filter: isEmpty ? undefined : filter });
}
