//! Records real programs with the real binary, compilers, pytest and simulator.

#![cfg(target_os = "linux")]

mod command;
mod examples;
mod mote;
mod project;
mod pytest;
mod runtime;
