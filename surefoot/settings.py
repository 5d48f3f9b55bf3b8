"""Settings: flags, then the environment and `.env`, then `surefoot.yaml`."""

import os
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    DotEnvSettingsSource,
    EnvSettingsSource,
    NoDecode,
    SettingsConfigDict,
    SettingsError,
)

from surefoot.errors import UsageError
from surefoot.home import CHECKOUT, default_cache, default_home
from surefoot.results.table import ResultsTable

DEFAULT_MODEL = "gemma4:e4b-it-qat"
READER = "reader"
"""The model name that stands for the specialists alone."""
ALIASES = {"tiny": "hf:HuggingFaceTB/SmolLM2-360M-Instruct"}
Role = Literal["plan", "research", "validate", "vision", "audio"]


def _comma_separated(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ModelSpec(Group):
    """A model and its server. A plain string stands for `name` on Ollama."""

    name: str = Field(min_length=1)
    """An Ollama tag, `hf:ORG/NAME`, `tiny`, `reader`, or the id that another server knows."""
    provider: str = "ollama"
    """`openai` is any OpenAI-compatible server; `huggingface` is Inference Providers."""
    base_url: str | None = None
    """The server's address up to and including `/v1`."""
    api_key_env: str | None = None
    """The variable that holds the server's key, in the environment or `.env`."""
    capabilities: tuple[Literal["vision", "audio"], ...] = ()
    """What the model perceives. Only Ollama can be asked for this."""

    @field_validator("name")
    @classmethod
    def _expand_alias(cls, name: str) -> str:
        return ALIASES.get(name, name)

    @property
    def label(self) -> str:
        if self.provider == "ollama":
            return self.name
        # Whatever stands before an "@" is a password.
        return f"{self.name} at {(self.base_url or self.provider).rpartition('@')[2]}"


NamedModel = Annotated[
    ModelSpec, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)
]
Names = Annotated[list[str], NoDecode, BeforeValidator(_comma_separated)]


class WebSettings(Group):
    searxng_url: str | None = None
    """A SearXNG instance with JSON enabled. It replaces ddgs."""
    wikipedia_api: str = "https://{language}.wikipedia.org/w/api.php"
    """MediaWiki's endpoint, for past revisions and as the fallback search."""
    wayback_url: str = "https://web.archive.org"
    """The Wayback Machine."""
    contact: str | None = None
    """Your email or URL, sent to Wikipedia, which then allows 200 requests a minute, not 10."""
    brave_url: str = "https://api.search.brave.com/res/v1/web/search"
    tavily_url: str = "https://api.tavily.com/search"
    openalex_url: str = "https://api.openalex.org"
    """The search for papers."""
    browser: Path | None = None
    """A Chromium for the `browser` extra. Default: one that is installed, or Playwright's own."""
    allow_hosts: Names = []
    """Hosts (`name` or `name:port`) that may be visited although their address is private."""
    pace: float = Field(1.0, ge=0)
    """Scales every pause between requests to one service. 0 suits a server of your own."""


class ServiceSettings(Group):
    web: bool = False
    """Whether requests may use the live web."""
    show_corpus: bool = True
    """Whether clients may page through the corpus's files, beyond what answers quote."""
    workers: int = Field(4, ge=1)
    """Questions worked on at once."""
    queue: int = Field(128, ge=0)
    """Requests that may wait for a worker."""
    deadline: float = Field(600, gt=0)
    """Seconds that one question may take."""
    max_body_bytes: int = Field(32_000_000, ge=1)
    max_unpacked_bytes: int = Field(64_000_000, ge=1)
    """Of the markup in a request's Office files and books."""
    max_documents: int = Field(1000, ge=1)
    max_batch: int = Field(100, ge=1)
    max_budget: int = Field(400, ge=1)
    max_jobs: int = Field(1000, ge=1)
    """Unfinished jobs of one key."""


class CorpusSettings(Group):
    name: str = "default"
    """The corpus that is used when none is named."""
    by_meaning: bool = True
    """Whether to search by meaning as well as by words."""
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A model on the Hugging Face Hub, or a folder that holds one."""
    rerank: bool = True
    """Whether a second model puts the best passages of a search by meaning in order."""
    rerank_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """That second model, named as `embedding_model` is."""


class RetrieverSettings(Group):
    factory: str
    """`module:name` of a LangChain retriever class, or of a function that returns a retriever."""
    arguments: dict[str, Any] = {}
    """Keyword arguments for it."""


def _named(*names: str) -> Any:
    return Field(None, validation_alias=AliasChoices(*names))


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SUREFOOT_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        populate_by_name=True,
        defer_build=True,
        hide_input_in_errors=True,
    )

    model: Annotated[NamedModel, NoDecode] = ModelSpec(name=DEFAULT_MODEL)
    """The model for every role that `roles` does not name."""
    roles: dict[Role, NamedModel] = {}
    """Another model for a role."""
    num_ctx: int = Field(16384, ge=2048)
    """The context window in tokens, capped by the model's own."""
    call_deadline: float = Field(600, gt=0)
    """Seconds for one whole reply of the model."""
    task_deadline: float | None = Field(None, gt=0)
    """Seconds for one task. A laptop is slow, so there is no default."""
    home: Path = Field(default_factory=default_home)
    """Answers, checkpoints, downloads, transcripts and logs."""
    cache: Path = Field(default_factory=default_cache)
    """Models and runtimes."""
    database_url: SecretStr | None = None
    """A Postgres database for results, checkpoints and the queue, shared between machines."""
    keep_days: float = Field(7, gt=0)
    """How long that database keeps a job's result, and the inputs of an unfinished task. Each task
    keeps the value of the `serve` or `enqueue` that added it."""
    ollama_host: str | None = _named("OLLAMA_HOST")
    """Where Ollama answers. Unset, Surefoot looks at the default address, then starts its own."""
    audio_transport: Literal["images", "audios"] = Field(
        "images", validation_alias="OLLAMA_AUDIO_TRANSPORT"
    )
    """The message field that carries sound to Ollama."""
    locale: str | None = None
    """How tables write numbers and dates, such as `de_DE`, where a file does not show it."""
    whisper_model: str = "small"
    """A faster-whisper name or folder, for models that do not hear."""
    specialists: bool = True
    """Whether to use the reranker and the extractive reader when the `reader` extra is there."""
    tracing: bool = False
    """Send traces, private text included, to LangSmith."""
    scoring_url: str = "https://agents-course-unit4-scoring.hf.space"
    """The course's scoring service."""
    hf_username: str | None = _named("HF_USERNAME")
    space_id: str | None = _named("SPACE_ID")
    hf_token: SecretStr | None = _named("HF_TOKEN")
    brave_api_key: SecretStr | None = _named("BRAVE_API_KEY")
    tavily_api_key: SecretStr | None = _named("TAVILY_API_KEY")
    openalex_api_key: SecretStr | None = _named("OPENALEX_API_KEY")
    api_keys: Annotated[list[SecretStr], NoDecode, BeforeValidator(_comma_separated)] = Field(
        [], validation_alias=AliasChoices("SUREFOOT_API_KEYS", "FGAO_API_KEYS")
    )
    """Bearer keys for `serve`, separated by commas."""
    retriever: RetrieverSettings | None = None
    """A LangChain retriever to search beside the corpus."""
    corpus: CorpusSettings = CorpusSettings()
    web: WebSettings = WebSettings()
    service: ServiceSettings = ServiceSettings()

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @property
    def profile(self) -> str:
        """The name that results are kept under: every model that had a hand in them."""
        # Machines that share results each have the model at an address of their own.
        name = attrgetter("name" if self.database_url else "label")
        others = [f"{role}={name(spec)}" for role, spec in sorted(self.roles.items())]
        return ", ".join([name(self.model), *others])

    def results(self, profile: str | None = None) -> ResultsTable:
        return ResultsTable(self.home, profile or self.profile, self.database_url)


def settings_folder() -> Path:
    """An installed copy never trusts the folder that it happens to be run in."""
    if chosen := os.environ.get("SUREFOOT_SETTINGS_FOLDER"):
        return Path(chosen).expanduser()
    return CHECKOUT or Path(os.environ.get("SUREFOOT_HOME") or default_home()).expanduser()


def load_settings(**flags: object) -> Settings:
    """`flags` that are None were not given."""
    folder = settings_folder()
    merged: dict[str, Any] = {}
    try:
        dotenv = DotEnvSettingsSource(
            Settings, env_file=folder / ".env", env_file_encoding="utf-8-sig"
        )
        layers = [
            _read_yaml(folder / "surefoot.yaml"),
            _by_field_name(dotenv()),
            _by_field_name(EnvSettingsSource(Settings)()),
            {name: value for name, value in flags.items() if value is not None},
        ]
        for layer in layers:
            for name, value in layer.items():
                both = isinstance(value, dict) and isinstance(merged.get(name), dict)
                merged[name] = merged[name] | value if both else value
        return _Merged(**merged)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        raise UsageError(f"A setting is wrong. {'; '.join(problems)}.") from error
    except (SettingsError, UnicodeError, OSError) as error:
        raise UsageError(f"Cannot read the settings in {folder} (use UTF-8): {error}") from error


class _Merged(Settings):
    """Takes the layers as `load_settings` merged them, without looking at the environment again."""

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, *_: Any, **sources: Any) -> Any:
        return (sources["init_settings"],)


def _by_field_name(values: dict[str, Any]) -> dict[str, Any]:
    """Also drops what `.env` holds for other programs."""
    names = {name: name for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        alias = field.validation_alias
        for choice in alias.choices if isinstance(alias, AliasChoices) else [alias]:
            names[str(choice).lower()] = name
    return {names[key.lower()]: value for key, value in values.items() if key.lower() in names}


def _read_yaml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        values = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise UsageError(f"{path} must hold `name: value` lines, such as `model: tiny`.")
    return {str(name): value for name, value in values.items()}
