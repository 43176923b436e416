//! What is known of each provider: its wire format, its path and how it takes a key.

use genai::adapter::AdapterKind;

#[derive(Clone, Copy)]
pub struct Provider {
    pub name: &'static str,
    pub adapter: AdapterKind,
    /// `{model}` stands for the model's name.
    pub path: &'static str,
    /// A header's name and value, in which `{key}` stands for the key.
    pub auth: (&'static str, &'static str),
}

/// A provider's own service, which needs nothing but a key.
pub struct Service {
    pub provider: &'static str,
    pub url: &'static str,
    pub keys: &'static [&'static str],
    /// How the names of its models start.
    pub models: &'static [&'static str],
}

const BEARER: (&str, &str) = ("authorization", "Bearer {key}");
const AZURE: (&str, &str) = ("api-key", "{key}");
const ANTHROPIC: (&str, &str) = ("x-api-key", "{key}");
const GOOGLE: (&str, &str) = ("x-goog-api-key", "{key}");
const CHAT: &str = "/v1/chat/completions";
pub const AZURE_OPENAI: &str = "/openai/v1/responses";
pub const AZURE_MODELS: &str = "/models/chat/completions";

pub const PROVIDERS: &[Provider] = &[
    provider("openai", AdapterKind::OpenAIResp, "/v1/responses", BEARER),
    provider("anthropic", AdapterKind::Anthropic, "/v1/messages", ANTHROPIC),
    provider("gemini", AdapterKind::Gemini, "/v1beta/models/{model}:generateContent", GOOGLE),
    provider("grok", AdapterKind::Xai, CHAT, BEARER),
    provider("deepseek", AdapterKind::DeepSeek, CHAT, BEARER),
    provider("mistral", AdapterKind::Mistral, CHAT, BEARER),
    provider("azure", AdapterKind::OpenAIResp, AZURE_OPENAI, AZURE),
    provider("azure-openai", AdapterKind::OpenAIResp, AZURE_OPENAI, AZURE),
    provider("azure-anthropic", AdapterKind::Anthropic, "/anthropic/v1/messages", ANTHROPIC),
    provider("azure-grok", AdapterKind::Xai, AZURE_MODELS, AZURE),
    provider("azure-mistral", AdapterKind::Mistral, AZURE_MODELS, AZURE),
    provider("custom", AdapterKind::OpenAI, CHAT, BEARER),
];

/// Each `custom.apiFormat`, the provider that speaks it, and its name in `custom.endpoints`.
pub const FORMATS: [(&str, &str, &str); 3] = [
    ("openai-chat", "custom", "chat_completions"),
    ("openai-responses", "openai", "responses"),
    ("anthropic-messages", "anthropic", "messages"),
];

pub const SERVICES: &[Service] = &[
    Service {
        provider: "openai",
        url: "https://api.openai.com",
        keys: &["OPENAI_API_KEY"],
        models: &["gpt-", "chatgpt-", "o1", "o3", "o4", "codex-", "ft:gpt-"],
    },
    Service {
        provider: "anthropic",
        url: "https://api.anthropic.com",
        keys: &["ANTHROPIC_API_KEY"],
        models: &["claude-"],
    },
    Service {
        provider: "gemini",
        url: "https://generativelanguage.googleapis.com",
        keys: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        models: &["gemini-"],
    },
    Service {
        provider: "grok",
        url: "https://api.x.ai",
        keys: &["XAI_API_KEY"],
        models: &["grok-"],
    },
    Service {
        provider: "deepseek",
        url: "https://api.deepseek.com",
        keys: &["DEEPSEEK_API_KEY"],
        models: &["deepseek-"],
    },
    Service {
        provider: "mistral",
        url: "https://api.mistral.ai",
        keys: &["MISTRAL_API_KEY"],
        models: &["mistral-", "ministral-", "magistral-", "codestral-", "devstral-", "pixtral-"],
    },
];

const fn provider(
    name: &'static str,
    adapter: AdapterKind,
    path: &'static str,
    auth: (&'static str, &'static str),
) -> Provider {
    Provider { name, adapter, path, auth }
}

impl Provider {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace('_', "-");
        PROVIDERS.iter().find(|provider| provider.name == name).copied()
    }
}
