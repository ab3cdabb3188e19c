//! Behavior graphs and their classifiers (Liu et al.).
