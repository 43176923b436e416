package app.runtime;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.HandlerMapping;

/** From a request to a flow's inputs, and from its result to the response. */
public final class Http {
    private static final int BODY_MEBIBYTES = 16;
    private static final MediaType TEXT = new MediaType(MediaType.TEXT_PLAIN, StandardCharsets.UTF_8);
    private static final MediaType JSON = new MediaType(MediaType.APPLICATION_JSON, StandardCharsets.UTF_8);

    private Http() {}

    /** Reads the body, the query and the path. Of two values for one input, the later counts. */
    public static Inputs inputs(HttpServletRequest request, Input<?>... inputs) throws IOException {
        if ("cross-site".equals(request.getHeader("Sec-Fetch-Site"))) {
            throw new ResponseStatusException(HttpStatus.FORBIDDEN, "Another site's page may not start a flow");
        }
        // The body comes first, or the server would take it for a form and add it to the query.
        String body = inputs.length == 0 ? "" : body(request);
        Map<String, Object> inUrl = inUrl(request);
        List<Input<?>> open = Arrays.stream(inputs).filter(input -> !inUrl.containsKey(input.name())).toList();
        Map<String, Object> given = new LinkedHashMap<>();
        if (!body.isBlank()) {
            given.putAll(fromBody(body, open.size() == 1 ? open.get(0) : null));
        }
        given.putAll(inUrl);
        return new Inputs(given, inputs);
    }

    public static ResponseEntity<String> text(String result) {
        return ResponseEntity.ok().contentType(TEXT).body(result);
    }

    public static ResponseEntity<String> json(Object result) {
        return json(HttpStatus.OK, result);
    }

    static ResponseEntity<String> json(HttpStatus status, Object value) {
        return ResponseEntity.status(status).contentType(JSON).body(Json.stringify(value));
    }

    private static Map<String, Object> inUrl(HttpServletRequest request) {
        Map<String, Object> given = new LinkedHashMap<>();
        request.getParameterMap()
                .forEach((name, values) -> given.put(name, values.length == 1 ? values[0] : List.of(values)));
        if (request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE) instanceof Map<?, ?> path) {
            given.putAll(Values.asObject(path));
        }
        return given;
    }

    /** An object names its inputs. Any other body is for the only input that the URL leaves open. */
    private static Map<String, Object> fromBody(String body, Input<?> only) {
        InputType<?> wanted = only == null ? null : only.type();
        if (wanted == InputType.STRING && !body.stripLeading().startsWith("{")) {
            return Map.of(only.name(), InputType.parsed(body) instanceof String text ? text : body);
        }
        Object value = parse(body);
        if (value instanceof Map<?, ?> fields && (wanted != InputType.JSON || fields.containsKey(only.name()))) {
            return Values.asObject(fields);
        }
        if (only == null) {
            throw new InputException("the body must be a JSON object");
        }
        return Collections.singletonMap(only.name(), value);
    }

    private static Object parse(String body) {
        try {
            return Json.parse(body);
        } catch (FlowFailure failure) {
            throw new InputException("the body: " + failure.getMessage());
        }
    }

    private static String body(HttpServletRequest request) throws IOException {
        int limit = BODY_MEBIBYTES << 20;
        byte[] bytes = request.getInputStream().readNBytes(limit + 1);
        if (bytes.length > limit) {
            throw new InputException("the body is larger than " + BODY_MEBIBYTES + " MiB");
        }
        try {
            String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException cause) {
            throw new InputException("the body is not UTF-8");
        }
    }
}
