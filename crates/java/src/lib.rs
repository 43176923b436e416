//! The flow IR as a Spring Boot project.
