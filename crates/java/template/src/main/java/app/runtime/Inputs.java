package app.runtime;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What a trigger was given for its flow. */
public final class Inputs {
    private final Map<String, Object> given;

    Inputs(Map<String, Object> given, Input<?>... inputs) {
        for (String name : given.keySet()) {
            if (Arrays.stream(inputs).noneMatch(input -> input.name().equals(name))) {
                throw new InputException("there is no input \"" + name + "\"");
            }
        }
        this.given = given;
    }

    /** A single input gets an event's payload. Otherwise each input gets the payload's field of its name. */
    public static Inputs ofPayload(Object payload, Input<?>... inputs) {
        Map<String, Object> given = new HashMap<>();
        for (Input<?> input : inputs) {
            if (inputs.length == 1 && (input.type() == InputType.JSON || !(payload instanceof Map<?, ?>))) {
                given.put(input.name(), payload);
            } else if (payload instanceof Map<?, ?> fields && fields.containsKey(input.name())) {
                given.put(input.name(), fields.get(input.name()));
            }
        }
        return new Inputs(given, inputs);
    }

    public <T> T get(Input<T> input) {
        if (!given.containsKey(input.name())) {
            throw new InputException("input \"" + input.name() + "\" is missing");
        }
        try {
            return input.type().read(given.get(input.name()));
        } catch (FlowException failure) {
            throw new InputException("input \"" + input.name() + "\": " + failure.getMessage());
        }
    }

    public <T> T get(Input<T> input, T fallback) {
        return given.containsKey(input.name()) ? get(input) : fallback;
    }
}
