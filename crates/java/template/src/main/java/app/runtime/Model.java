package app.runtime;

import io.github.yannfavinleveque.agentic.agent.config.AgentServiceConfig;
import io.github.yannfavinleveque.agentic.agent.core.Agent;
import io.github.yannfavinleveque.agentic.agent.model.AgentResult;
import io.github.yannfavinleveque.agentic.agent.model.Message;
import io.github.yannfavinleveque.agentic.agent.service.AgentService;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One agent's model, on those of {@code LLM_INSTANCES} that may serve it. */
final class Model {
    /** agentic-helper refuses an instance with any other field. */
    private static final Set<String> FIELDS = Set.of("id", "url", "key", "provider", "apiVersion");
    private static final int RETRIES = 3;
    private static final long PAUSE_MILLIS = 500;

    private final AgentSpec spec;
    private final List<Map<String, Object>> instances;
    private final AgentService service;

    Model(AgentSpec spec, String instancesJson) {
        this.spec = spec;
        instances = parse(instancesJson).stream().filter(this::serves).map(this::knownFields).toList();
        if (instances.isEmpty()) {
            throw misconfigured("no instance serves the model " + spec.model() + " to the agent " + spec.name());
        }
        try {
            service = new AgentService(AgentServiceConfig.builder()
                    .instancesJson(Json.stringify(instances))
                    .maxRetries(RETRIES)
                    .retryBaseDelayMs(PAUSE_MILLIS)
                    .error502DelayMs(PAUSE_MILLIS)
                    .build());
        } catch (IllegalArgumentException cause) {
            throw misconfigured(withoutKeys(cause));
        }
    }

    AgentSpec spec() {
        return spec;
    }

    AgentResult reply(Agent agent, List<Message> conversation) {
        try {
            return request(agent, conversation).orTimeout(spec.responseTimeout(), TimeUnit.MILLISECONDS).join();
        } catch (CompletionException failure) {
            String reason = failure.getCause() instanceof TimeoutException
                    ? "there was no answer in " + spec.responseTimeout() + " ms"
                    : withoutKeys(failure.getCause());
            throw new FlowException.Agent("LLM-002", "the model " + spec.model() + " failed: " + reason);
        }
    }

    /** The service looks the agent up at once, so each request can have instructions of its own. */
    private synchronized CompletableFuture<AgentResult> request(Agent agent, List<Message> conversation) {
        service.registerAgent(agent);
        return service.requestAgent(agent.getId(), null, conversation);
    }

    private boolean serves(Map<String, Object> instance) {
        Object listed = instance.get("models");
        String[] models = (listed instanceof List<?> names ? Texts.join(names, ",") : Texts.of(listed)).split(",");
        return !Boolean.FALSE.equals(instance.get("enabled"))
                && Arrays.stream(models).map(String::strip).anyMatch(List.of("*", spec.model())::contains)
                && (spec.instances().isEmpty() || spec.instances().contains(instance.get("id")));
    }

    private String withoutKeys(Throwable cause) {
        String text = FlowException.describe(cause);
        for (Map<String, Object> instance : instances) {
            if (instance.get("key") instanceof String key && !key.isBlank()) {
                text = text.replace(key, "***");
            }
        }
        return text;
    }

    private static List<Map<String, Object>> parse(String json) {
        try {
            return Values.asListOf(Json.parse(json), Values::asObject);
        } catch (FlowException quotesTheKeys) {
            throw misconfigured("it is not a JSON array of objects");
        }
    }

    private Map<String, Object> knownFields(Map<String, Object> instance) {
        Map<String, Object> known = new HashMap<>(instance);
        known.keySet().retainAll(FIELDS);
        known.put("models", spec.model());
        known.computeIfPresent("url", (name, url) -> Texts.of(url).replaceFirst("/v1/?$", ""));
        return known;
    }

    private static FlowException misconfigured(String reason) {
        return new FlowException.Agent("LLM-001", "LLM_INSTANCES: " + reason);
    }
}
