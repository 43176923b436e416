//! The flow IR, the .rocketflow front end and the state machine.
