//! The call stack by which failing runs really reach a suspect.

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;
use ts_rs::TS;

use super::steps::{Pattern, Step, Walker, walk};
use super::{Case, SuspectId, Suspects, SuspectsError, run_count};
use crate::trace::{Location, Name, Trace};
use crate::words::{counted, number};

/// No further run is searched for stacks once this many events have been.
const EVENT_BUDGET: usize = 20_000_000;

/// A stack that occurs in failing runs.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct CallStack {
    /// Outermost first. It is empty for a point outside every function.
    pub frames: Vec<StackFrame>,
    /// A failing run in which it occurs.
    pub run: String,
    pub thread: Option<String>,
    /// How many failing runs take this way, in a sentence.
    pub summary: String,
}

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct StackFrame {
    pub function: String,
    /// The number of frames outside it.
    pub depth: usize,
    /// How many frames this line stands for: more than one where the function calls itself.
    pub repeats: usize,
    /// The last point that the frame passed: the call site, or the suspect itself.
    pub location: Option<Location>,
}

impl CallStack {
    /// Drops the middle of a stack of more than `most` lines. A jump in `depth` shows where.
    pub fn shortened(mut self, most: usize) -> Self {
        let excess = self.frames.len().saturating_sub(most);
        if excess > 0 {
            self.frames.drain(most / 2..most / 2 + excess);
        }
        self
    }
}

impl Suspects {
    /// The stack on which most failing runs show the suspect's evidence; of equals, the shortest.
    pub fn backtrace(
        &self,
        trace: &Trace,
        suspect: &SuspectId,
        group: Option<usize>,
    ) -> Result<CallStack, SuspectsError> {
        let contrast = self.contrast(group)?;
        let clue = contrast.reached(trace, suspect)?.clue;
        let shows = |case: &&Case| self.profile.count(case.row, clue.pattern) >= clue.times;
        let showing: Vec<_> = contrast.failing.iter().filter(shows).copied().collect();
        let mut tree = ContextTree::new(self.profile.patterns[clue.pattern], showing[0]);
        let (mut events, mut searched) = (0, 0);
        for &case in &showing {
            if events >= EVENT_BUDGET {
                break;
            }
            let body = trace.events(&trace.runs[case.run]);
            for (thread, events) in body.by_thread() {
                (tree.case, tree.thread) = (case, thread);
                walk(&events, &mut tree);
            }
            events += body.len();
            searched += case.runs;
        }
        let not_reached = || SuspectsError::NotReached(suspect.name.clone());
        let (context, sighting) = tree.commonest().ok_or_else(not_reached)?;
        let among = if searched < run_count(&showing) {
            format!("the first {}", counted(searched, "failing run"))
        } else {
            counted(run_count(&contrast.failing), "failing run")
        };
        Ok(CallStack {
            frames: tree.frames(trace, context, sighting.point),
            run: trace.runs[sighting.first_run].name.clone(),
            thread: sighting.thread.map(|thread| trace.names[thread].into()),
            summary: format!(
                "This stack leads to the evidence against `{}` in {} of {among}.",
                suspect.name,
                number(sighting.runs)
            ),
        })
    }
}

/// Every distinct stack of the runs walked so far, and on which of them a pattern occurs.
struct ContextTree {
    sought: Pattern,
    contexts: Vec<Context>,
    ids: HashMap<(usize, Name, Option<Name>), usize>,
    case: Case,
    thread: Option<Name>,
}

#[derive(Default)]
struct Context {
    /// The outermost context, which stands for no frame at all, has none.
    function: Option<Name>,
    caller: usize,
    call_site: Option<Name>,
    depth: usize,
    sighting: Option<Sighting>,
}

struct Sighting {
    runs: u32,
    first_run: usize,
    last_run: usize,
    thread: Option<Name>,
    point: Option<Name>,
}

struct Frame {
    context: usize,
    recent: Pattern,
    last_point: Option<Name>,
}

impl ContextTree {
    fn new(sought: Pattern, case: Case) -> Self {
        Self {
            sought,
            contexts: vec![Context::default()],
            ids: HashMap::default(),
            case,
            thread: None,
        }
    }

    fn commonest(&self) -> Option<(usize, &Sighting)> {
        let contexts = self.contexts.iter().enumerate();
        let sighted = contexts.filter_map(|(id, context)| Some((id, context.sighting.as_ref()?)));
        sighted.min_by_key(|&(id, seen)| (std::cmp::Reverse(seen.runs), self.contexts[id].depth))
    }

    fn frames(&self, trace: &Trace, mut id: usize, mut point: Option<Name>) -> Vec<StackFrame> {
        let mut frames = Vec::new();
        while let Context { function: Some(function), caller, call_site, depth, .. } =
            self.contexts[id]
        {
            frames.push((function, point, depth - 1));
            (id, point) = (caller, call_site);
        }
        let folded = frames.into_iter().rev().dedup_by_with_count(|a, b| (a.0, a.1) == (b.0, b.1));
        let frame = |(repeats, (function, point, depth)): (usize, (Name, Option<Name>, usize))| {
            StackFrame {
                function: trace.names[function].into(),
                depth,
                repeats,
                location: point.and_then(|point| Location::of_point(&trace.names[point])),
            }
        };
        folded.map(frame).collect()
    }
}

impl Walker for ContextTree {
    type Frame = Frame;

    fn open(&mut self, owner: Option<Name>, caller: Option<&Frame>) -> Frame {
        let context = owner.zip(caller).map_or(0, |(function, caller)| {
            let (caller, call_site) = (caller.context, caller.last_point);
            *self.ids.entry((caller, function, call_site)).or_insert_with(|| {
                let depth = self.contexts[caller].depth + 1;
                self.contexts.push(Context {
                    function: owner,
                    caller,
                    call_site,
                    depth,
                    sighting: None,
                });
                self.contexts.len() - 1
            })
        });
        Frame { context, recent: Pattern::new(owner, &[]), last_point: None }
    }

    fn step(&mut self, frame: &mut Frame, step: Step, _: usize) {
        if let Step::Point(point) = step {
            frame.last_point = Some(point);
        }
        if frame.recent.owner != self.sought.owner {
            return;
        }
        frame.recent = frame.recent.then(step);
        if frame.recent.ends_with(&self.sought) {
            let Case { run, runs, .. } = self.case;
            let first = Sighting {
                runs,
                first_run: run,
                last_run: run,
                thread: self.thread,
                point: frame.last_point,
            };
            let sighting = self.contexts[frame.context].sighting.get_or_insert(first);
            if std::mem::replace(&mut sighting.last_run, run) != run {
                sighting.runs += runs;
            }
        }
    }
}
