//! The conformance suite, the hard cases, the command, and the workspace's invariants.

mod classical_methods;
mod clustering;
mod coding;
mod command;
mod completion;
mod conformance;
mod hard_cases;
mod methods;
mod representation;
mod tidy;
