//! Query text to tree, and its printed form. No I/O.
