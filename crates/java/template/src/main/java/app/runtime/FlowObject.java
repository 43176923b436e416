package app.runtime;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** An immutable JSON object that keeps the order of its fields, and knows its size in bytes. */
final class FlowObject extends AbstractMap<String, Object> {
    private final Map<String, Object> fields = new LinkedHashMap<>();
    private final Size measured;

    private FlowObject(Map<?, ?> source) {
        Size size = Size.EMPTY;
        for (Map.Entry<?, ?> field : source.entrySet()) {
            String name = String.valueOf(field.getKey());
            size = size.with(name, field.getValue());
            fields.put(name, field.getValue());
        }
        measured = size;
    }

    static FlowObject copyOf(Map<?, ?> source) {
        return source instanceof FlowObject object ? object : new FlowObject(source);
    }

    Size measured() {
        return measured;
    }

    @Override
    public boolean containsKey(Object name) {
        return fields.containsKey(name);
    }

    @Override
    public Object get(Object name) {
        return fields.get(name);
    }

    @Override
    public Set<Map.Entry<String, Object>> entrySet() {
        return Collections.unmodifiableMap(fields).entrySet();
    }
}
