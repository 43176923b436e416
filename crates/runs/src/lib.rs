//! The journal of runs, and the driver that performs their effects.
