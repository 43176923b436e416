//! Requests to language models.
