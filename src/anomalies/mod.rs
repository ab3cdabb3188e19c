//! Ranks the odd segments of an unlabelled stream.
