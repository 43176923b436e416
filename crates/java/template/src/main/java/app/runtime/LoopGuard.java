package app.runtime;

/** Stops a loop that does not end. */
public final class LoopGuard {
    private int turns;

    /** Gives back the loop's condition. */
    public boolean allows(boolean condition) {
        if (condition && turns++ == Limits.WHILE_TURNS) {
            throw new LimitException("the loop did not end in " + Limits.WHILE_TURNS + " turns");
        }
        return condition;
    }
}
