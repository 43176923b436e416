package app.runtime;

import app.runtime.AgentSpec.Tool;
import app.tool.ToolRegistry;
import io.github.yannfavinleveque.agentic.agent.core.Agent;
import io.github.yannfavinleveque.agentic.agent.model.AgentResult;
import io.github.yannfavinleveque.agentic.agent.model.FunctionCall;
import io.github.yannfavinleveque.agentic.agent.model.Message;
import io.modelcontextprotocol.json.McpJsonDefaults;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Runs the agents of {@code resources/agents}. The loop over tool calls is here, since that of
 * agentic-helper knows no {@code endsTurn} and does not end on a plain reply.
 */
@Component
public class Agents {
    private final Map<String, Model> models = new ConcurrentHashMap<>();
    private final String instancesJson;
    private final ToolRegistry registry;
    private final McpTools catalog;

    public Agents(Environment settings, ToolRegistry registry, McpTools catalog) {
        instancesJson = settings.getProperty("llm.instances", "[]");
        this.registry = registry;
        this.catalog = catalog;
    }

    public String ask(String id, String message) {
        return ask(id, message, Map.of());
    }

    public String ask(String id, String message, Map<String, Object> variables) {
        Model model = models.computeIfAbsent(id, key -> new Model(AgentSpec.load(id), instancesJson));
        AgentSpec spec = model.spec();
        // Providers want a user's message, so instructions that come alone are sent as that.
        List<String> opening = Stream.of(message, spec.prompt(variables)).filter(Agents::hasWords).toList();
        Agent agent = spec.toAgent(opening.size() == 2 ? opening.get(1) : null);
        List<Message> conversation = new ArrayList<>();
        conversation.add(Message.user(opening.isEmpty() ? "Begin." : opening.get(0)));
        List<String> endings = spec.tools().stream().filter(Tool::endsTurn).map(Tool::name).toList();
        for (int turn = 0; turn < spec.maxIterations(); turn++) {
            AgentResult reply = model.reply(agent, conversation);
            String text = Objects.requireNonNullElse(reply.getContent(), "");
            if (reply.hasFunctionCalls() && !spec.tools().isEmpty()) {
                conversation.add(Message.assistantWithToolCalls(text, reply.getFunctionCalls()));
                String ending = callAll(spec, reply.getFunctionCalls(), conversation);
                if (ending != null) {
                    return hasWords(text) ? text : ending;
                }
            } else if (endings.isEmpty()) {
                return text;
            } else {
                if (hasWords(text)) {
                    conversation.add(Message.assistant(text));
                }
                conversation.add(Message.user("Go on. When you are done, call " + String.join(" or ", endings) + "."));
            }
        }
        throw new FlowException.Agent(
                "LLM-003", "the agent " + spec.name() + " did not finish in " + spec.maxIterations() + " iterations");
    }

    /** Gives the output of a tool that ends the turn, or null if none has run. */
    private String callAll(AgentSpec spec, List<FunctionCall> calls, List<Message> conversation) {
        String ending = null;
        for (FunctionCall call : calls) {
            String output;
            try {
                Tool tool = find(spec, call.getName());
                output = call(tool, call);
                ending = tool.endsTurn() ? output : ending;
            } catch (LimitException failure) {
                throw failure;
            } catch (Exception failure) {
                // The model reads what went wrong, and can do better.
                output = "Error: " + FlowException.describe(failure);
            }
            conversation.add(Message.toolResult(call.getId(), call.getName(), output));
        }
        return ending;
    }

    private static Tool find(AgentSpec spec, String name) {
        return spec.tools().stream()
                .filter(tool -> tool.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no tool \"" + name + "\""));
    }

    private String call(Tool tool, FunctionCall call) throws Exception {
        Map<String, Object> arguments = Values.asObject(Json.parse(call.getArguments().isBlank() ? "{}" : call.getArguments()));
        if (tool.address() != null) {
            return Texts.of(catalog.call(tool.address(), arguments));
        }
        var verdict = McpJsonDefaults.getSchemaValidator().validate(tool.parameters(), arguments);
        if (!verdict.valid()) {
            throw new IllegalArgumentException(verdict.errorMessage());
        }
        return Texts.of(registry.get(tool.name()).execute(call));
    }

    private static boolean hasWords(String text) {
        return !Texts.trim(text).isEmpty();
    }
}
