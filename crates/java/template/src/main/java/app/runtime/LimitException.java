package app.runtime;

/** A passed limit, which ends a flow whatever would catch it. */
public final class LimitException extends FlowFailure {
    private static final long serialVersionUID = 1L;

    LimitException(String message) {
        super("FLW-007", message);
    }
}
