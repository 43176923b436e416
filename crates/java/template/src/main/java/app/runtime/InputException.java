package app.runtime;

/** An input is missing, unknown or of the wrong type. */
public final class InputException extends FlowFailure {
    private static final long serialVersionUID = 1L;

    InputException(String message) {
        super("FLW-002", message);
    }
}
