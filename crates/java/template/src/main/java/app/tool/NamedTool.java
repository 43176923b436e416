package app.tool;

import io.github.yannfavinleveque.agentic.agent.model.ToolExecutor;

/** A tool that agents can call. */
public interface NamedTool extends ToolExecutor {
    /** The name by which a model calls it. */
    String name();
}
