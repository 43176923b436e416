//! FML scripts, lowered to the flow IR.
