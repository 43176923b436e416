package app.runtime;

/** What a flow may consume. */
public final class Limits {
    static final int WHILE_TURNS = 1_000_000;
    private static final int CALL_DEPTH = 200;
    private static final int VALUE_MEBIBYTES = 128;
    private static final int VALUE_DEPTH = 120;

    private Limits() {}

    /** The depth of a call that is made at this depth. */
    public static long deeper(long depth) {
        if (depth == CALL_DEPTH) {
            throw new LimitException("calls are nested more than " + CALL_DEPTH + " deep");
        }
        return depth + 1;
    }

    static boolean allowsBytes(long bytes) {
        return bytes <= (long) VALUE_MEBIBYTES << 20;
    }

    static void checkBytes(long bytes) {
        if (!allowsBytes(bytes)) {
            throw new LimitException("a value is larger than " + VALUE_MEBIBYTES + " MiB");
        }
    }

    static void checkDepth(int depth) {
        if (depth > VALUE_DEPTH) {
            throw new LimitException("a value is nested more than " + VALUE_DEPTH + " deep");
        }
    }
}
