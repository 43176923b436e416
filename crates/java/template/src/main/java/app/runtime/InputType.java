package app.runtime;

import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The type of a flow's input. A URL gives every value as text, and a list of one as its item. */
public final class InputType<T> {
    public static final InputType<Long> INT = new InputType<>(InputType::parsed, Values::asLong);
    public static final InputType<Double> DOUBLE = new InputType<>(InputType::parsed, Values::asDouble);
    public static final InputType<Boolean> BOOLEAN = new InputType<>(InputType::parsed, Values::asBoolean);
    public static final InputType<String> STRING = new InputType<>(given -> given, Values::asString);
    public static final InputType<Object> JSON = new InputType<>(given -> given, given -> given);
    public static final InputType<List<?>> LIST = new InputType<>(JSON::items, Values::asList);

    private final UnaryOperator<Object> fromText;
    private final Function<Object, T> cast;

    private InputType(UnaryOperator<Object> fromText, Function<Object, T> cast) {
        this.fromText = fromText;
        this.cast = cast;
    }

    public static <T> InputType<List<T>> listOf(InputType<T> item) {
        return new InputType<>(item::items, given -> Values.asListOf(given, item.cast));
    }

    T read(Object given) {
        return cast.apply(fromText.apply(given));
    }

    private Object items(Object given) {
        if (given instanceof List<?> items) {
            return items.stream().map(fromText).toList();
        }
        if (given instanceof String) {
            return parsed(given) instanceof List<?> items ? items : Collections.singletonList(fromText.apply(given));
        }
        return given;
    }

    /** The value that a text spells in JSON, or else the text. */
    static Object parsed(Object given) {
        try {
            return given instanceof String text ? Json.parse(text) : given;
        } catch (FlowException notJson) {
            return given;
        }
    }
}
