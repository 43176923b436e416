package app.tool;

import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Every {@link NamedTool} bean, by its name. */
@Component
public class ToolRegistry {
    private final Map<String, NamedTool> tools;

    public ToolRegistry(ObjectProvider<NamedTool> beans) {
        tools = beans.stream().collect(Collectors.toUnmodifiableMap(NamedTool::name, tool -> tool));
    }

    public NamedTool get(String name) {
        NamedTool tool = tools.get(name);
        if (tool == null) {
            throw new NoSuchElementException("no class implements the tool " + name);
        }
        return tool;
    }
}
