package app.runtime;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** Values to and from JSON. A number keeps its digits, and an object the order of its fields. */
public final class Json {
    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(127)
            .maxNumberLength(Integer.MAX_VALUE)
            .maxNameLength(Integer.MAX_VALUE)
            .maxStringLength(Integer.MAX_VALUE)
            .build();
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(LIMITS)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .build();
    private static final JsonMapper MAPPER = JsonMapper.builder(FACTORY)
            .addModule(new SimpleModule().addSerializer(Double.class, new ShortestDouble()))
            .build();

    private Json() {}

    public static Object parse(String text) {
        try (JsonParser parser = MAPPER.createParser(text)) {
            if (parser.nextToken() == null) {
                throw notJson("it is empty");
            }
            Object value = read(parser);
            if (parser.nextToken() != null) {
                throw notJson("more follows its end");
            }
            return value;
        } catch (JacksonException cause) {
            throw notJson(cause.getOriginalMessage());
        }
    }

    public static String stringify(Object value) {
        String text = MAPPER.writeValueAsString(value);
        Limits.checkBytes(text.length());
        return text;
    }

    /** Any Java object as a flow's value, in the form that Jackson gives it. */
    public static Object from(Object object) {
        return parse(stringify(object));
    }

    public static Map<String, Object> object(Object... namesAndValues) {
        Map<Object, Object> fields = new LinkedHashMap<>();
        for (int at = 0; at < namesAndValues.length; at += 2) {
            fields.put(namesAndValues[at], namesAndValues[at + 1]);
        }
        return FlowObject.copyOf(fields);
    }

    public static List<String> keys(Object object) {
        return List.copyOf(Values.asObject(object).keySet());
    }

    private static Object read(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_ARRAY -> readList(parser);
            case START_OBJECT -> readObject(parser);
            case VALUE_STRING -> readText(parser);
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Digits.parse(parser.getString());
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> null;
        };
    }

    private static List<Object> readList(JsonParser parser) {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(read(parser));
        }
        return FlowList.copyOf(items);
    }

    private static Map<String, Object> readObject(JsonParser parser) {
        Map<String, Object> fields = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String name = readText(parser);
            parser.nextToken();
            fields.put(name, read(parser));
        }
        return FlowObject.copyOf(fields);
    }

    private static String readText(JsonParser parser) {
        String text = parser.getString();
        if (text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
            throw notJson("it has half of a surrogate pair");
        }
        return text;
    }

    private static FlowException notJson(String reason) {
        return new FlowException.Type("the text is not JSON: " + reason);
    }

    private static final class ShortestDouble extends ValueSerializer<Double> {
        @Override
        public void serialize(Double value, JsonGenerator generator, SerializationContext context) {
            generator.writeNumber(Numbers.text(Numbers.finite(value)));
        }
    }
}
