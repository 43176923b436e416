//! Grades for schemas and selections.
