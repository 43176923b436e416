package app.runtime;

import io.github.yannfavinleveque.agentic.agent.core.Agent;
import io.github.yannfavinleveque.agentic.agent.model.FunctionConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.json.JsonMapper;

/** An agent's resource file. Each part of its instructions is a text, or names a variable. */
record AgentSpec(
        String name,
        String model,
        List<String> instances,
        List<Object> instructions,
        Double temperature,
        Integer maxTokens,
        String reasoningEffort,
        long responseTimeout,
        int maxIterations,
        List<Tool> tools) {

    /** {@code address} is that of a catalog tool, and null for a tool with a class. */
    record Tool(String name, String description, Map<String, Object> parameters, boolean endsTurn, String address) {}

    static AgentSpec load(String id) {
        try (InputStream file = new ClassPathResource("agents/" + id + ".json").getInputStream()) {
            return JsonMapper.shared().readValue(file, AgentSpec.class);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    String prompt(Map<String, Object> variables) {
        return instructions.stream().map(part -> text(part, variables)).collect(Collectors.joining());
    }

    /** The agent as agentic-helper takes it. */
    Agent toAgent(String prompt) {
        return Agent.builder()
                .id(name)
                .name(name)
                .model(model)
                .instructions(prompt)
                .temperature(temperature)
                .maxTokens(maxTokens)
                .reasoningEffort(reasoningEffort)
                .functions(tools.stream().map(AgentSpec::function).toList())
                .build();
    }

    private static String text(Object part, Map<String, Object> variables) {
        Object value = part instanceof Map<?, ?> marker ? variables.get(marker.get("variable")) : part;
        return value == null ? "" : Texts.of(value);
    }

    private static FunctionConfig function(Tool tool) {
        return FunctionConfig.builder()
                .name(tool.name())
                .description(tool.description())
                .parameters(tool.parameters())
                .build();
    }
}
