package app.runtime;

import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Implementation;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Calls the tools of a running {@code flowmcp serve --http}. It connects at the first call. */
@Component
public class McpTools implements AutoCloseable {
    /** Asks for a tool's content as JSON, which is how a flow sees it. */
    private static final Map<String, Object> AS_JSON = Map.of("flowmcp/json", true);
    private static final String UNREACHABLE = "MCP-003";
    /** The failures after which even a tool that writes can be called again. */
    private static final Set<String> RETRIED = Set.of("NET-002", "MCP-006", UNREACHABLE);
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;

    private final String url;
    private final String token;
    private final Duration timeout;
    private McpSyncClient client;

    public McpTools(Environment settings) {
        url = settings.getProperty("flowmcp.url", "").strip();
        token = settings.getProperty("flowmcp.token", "").strip();
        timeout = Duration.ofSeconds(settings.getProperty("flowmcp.timeout", Long.class, 300L));
    }

    public Object call(String tool, Object arguments, int retries) {
        long pause = FIRST_PAUSE_MILLIS;
        for (int retry = 0; retry < retries; retry++) {
            try {
                return call(tool, arguments);
            } catch (FlowException failure) {
                if (!RETRIED.contains(failure.code())) {
                    throw failure;
                }
            }
            new CompletableFuture<Void>().completeOnTimeout(null, pause, TimeUnit.MILLISECONDS).join();
            pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
        }
        return call(tool, arguments);
    }

    public Object call(String tool, Object arguments) {
        CallToolResult result = send(new CallToolRequest(tool, Values.asObject(arguments), AS_JSON));
        Object content = Json.parse(((TextContent) result.content().get(0)).text());
        if (Boolean.TRUE.equals(result.isError())) {
            throw reported(content);
        }
        return content;
    }

    @Override
    public synchronized void close() {
        if (client != null) {
            client.closeGracefully();
            client = null;
        }
    }

    private CallToolResult send(CallToolRequest request) {
        McpSyncClient connected = connected();
        try {
            return connected.callTool(request);
        } catch (RuntimeException cause) {
            if (cause instanceof McpError error && error.getJsonRpcError().data() instanceof Map<?, ?> report) {
                throw reported(report);
            }
            boolean isLate = McpError.findRootCause(cause) instanceof TimeoutException;
            throw failure(isLate ? "CAL-004" : "MCP-004", "The call to " + request.name() + " failed", cause);
        }
    }

    private synchronized McpSyncClient connected() {
        if (url.isEmpty()) {
            throw new FlowException.Tool("MCP-002", "Set FLOWMCP_URL to the endpoint of flowmcp serve --http");
        }
        if (client == null) {
            try {
                client = connect(URI.create(url));
            } catch (RuntimeException cause) {
                throw failure(UNREACHABLE, "Cannot connect to FLOWMCP_URL with FLOWMCP_TOKEN", cause);
            }
        }
        return client;
    }

    private McpSyncClient connect(URI endpoint) {
        HttpRequest.Builder request = HttpRequest.newBuilder();
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        var transport = HttpClientStreamableHttpTransport.builder(endpoint.resolve("/").toString())
                .endpoint(endpoint.getRawPath().length() > 1 ? endpoint.getRawPath() : "/mcp")
                .requestBuilder(request)
                .build();
        McpSyncClient opened = McpClient.sync(transport)
                .clientInfo(Implementation.builder("flows", "0.1.0").build())
                .requestTimeout(timeout)
                .build();
        try {
            opened.initialize();
            return opened;
        } catch (RuntimeException cause) {
            opened.close();
            throw cause;
        }
    }

    private FlowException failure(String code, String what, Throwable cause) {
        String reason = FlowException.describe(McpError.findRootCause(cause));
        return new FlowException.Tool(code, what + ": " + (token.isEmpty() ? reason : reason.replace(token, "***")));
    }

    private static FlowFailure reported(Object error) {
        return FlowFailure.of(Texts.of(Pointers.get(error, "/code")), Texts.of(Pointers.get(error, "/error")));
    }
}
