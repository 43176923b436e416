package app.runtime;

/** Why a flow failed, with the code that flowmcp gives for the same cause. */
public abstract class FlowFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String code;

    FlowFailure(String code, String message) {
        super(message);
        this.code = code;
    }

    public String code() {
        return code;
    }

    /** The failure that has this code. */
    static FlowFailure of(String code, String message) {
        return switch (code) {
            case "FLW-003" -> new FlowException.Arithmetic(message);
            case "FLW-004" -> new FlowException.Index(message);
            case "FLW-005" -> new FlowException.Type(message);
            case "FLW-006" -> new FlowException.Thrown(message);
            case "FLW-007" -> new LimitException(message);
            case "FLW-008" -> new FlowException.Script(message);
            case "LLM-001", "LLM-002", "LLM-003" -> new FlowException.Agent(code, message);
            default -> new FlowException.Tool(code, message);
        };
    }
}
