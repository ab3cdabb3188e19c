//! Data, settings and verdicts.
