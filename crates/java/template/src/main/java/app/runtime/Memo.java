package app.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Remembers the values that one expression needs several times. */
public final class Memo {
    private final Map<String, Object> values = new HashMap<>();

    @SuppressWarnings("unchecked") // A name belongs to one method, and so to one type.
    public <T> T once(String name, Supplier<T> compute) {
        if (!values.containsKey(name)) {
            values.put(name, compute.get());
        }
        return (T) values.get(name);
    }
}
