//! One weighted solver for one-class and two-class problems.
