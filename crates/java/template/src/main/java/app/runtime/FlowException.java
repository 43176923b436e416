package app.runtime;

/** A failure that a flow can catch. There is a subclass for each {@code exceptionType}. */
public abstract class FlowException extends FlowFailure {
    private static final long serialVersionUID = 1L;

    private FlowException(String code, String message) {
        super(code, message);
    }

    /** What a flow sees of an exception from one of the application's own services. */
    public static FlowFailure fromService(Exception cause) {
        if (cause instanceof FlowFailure failure) {
            return failure;
        }
        FlowFailure failure = new Tool("JAV-004", describe(cause));
        failure.initCause(cause);
        return failure;
    }

    static String describe(Throwable cause) {
        return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
    }

    /** A number overflowed, or was divided by zero. */
    public static final class Arithmetic extends FlowException {
        private static final long serialVersionUID = 1L;

        Arithmetic(String message) {
            super("FLW-003", message);
        }
    }

    /** An index or a JSON Pointer leads nowhere. */
    public static final class Index extends FlowException {
        private static final long serialVersionUID = 1L;

        Index(String message) {
            super("FLW-004", message);
        }
    }

    /** A value is not of the type that is needed. */
    public static final class Type extends FlowException {
        private static final long serialVersionUID = 1L;

        Type(String message) {
            super("FLW-005", message);
        }
    }

    /** A flow that was called as a tool threw an error. */
    public static final class Thrown extends FlowException {
        private static final long serialVersionUID = 1L;

        Thrown(String message) {
            super("FLW-006", message);
        }
    }

    /** A script failed in a flow that was called as a tool. */
    public static final class Script extends FlowException {
        private static final long serialVersionUID = 1L;

        Script(String message) {
            super("FLW-008", message);
        }
    }

    /** An agent gave no answer. */
    public static final class Agent extends FlowException {
        private static final long serialVersionUID = 1L;

        Agent(String code, String message) {
            super(code, message);
        }
    }

    /** A tool or a service failed. */
    public static final class Tool extends FlowException {
        private static final long serialVersionUID = 1L;

        Tool(String code, String message) {
            super(code, message);
        }
    }
}
