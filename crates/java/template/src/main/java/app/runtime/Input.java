package app.runtime;

/** One of the values that a flow takes. */
public record Input<T>(String name, InputType<T> type) {}
