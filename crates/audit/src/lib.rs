//! Audited runs: stages, write safety and reports.
