"""Every setting, with its type and default. The JSON Schema and the loader both derive from these."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from deskmate.wire.rpc import DEFAULT_FRAME_LIMIT

Count = Annotated[int, Meta(ge=0)]

_STAGE = "{local,dev,development,test,qa,uat,stage,staging,prod,production}"
SECRET_PATHS = (
    "**/.env",
    "**/.env[._0-9-]*",
    "**/*.env",
    f"**/{{*.env,env,.flaskenv,.secrets}}.{_STAGE}",
    "!**/.env{,[._-]*}[._-]{example,sample,template}",
    "!**/{,*[._-]}{example,sample,template}.env",
    "!**/.env.d.ts",
    "**/{.flaskenv,.dev.vars,.dev.vars.*}",
    "!**/.dev.vars.{example,sample,template}",
    "**/.envrc{,.local,.private,.secret,.secrets}",
    "**/*.{pem,key,p12,pfx,ppk,jks,keystore,kdbx,p8,pk8,keytab,ovpn}",
    "!**/cacert.pem",
    "**/id_{rsa,dsa,ecdsa,ed25519}{,_sk}",
    "**/{.netrc,_netrc,.npmrc,.pypirc,.pgpass,.htpasswd,.git-credentials,.vault-token}",
    "**/{.my.cnf,.mylogin.cnf,.pg_service.conf,.s3cfg,.boto,.dockercfg,.terraformrc,.vault_pass,.vault_pass.txt}",
    "**/{.authinfo,.msmtprc,.sentryclirc,pgpass.conf,.{bash,zsh,psql,mysql}_history}",
    "**/{local.settings.json,key.properties,keystore.properties}",
    "**/{kubeconfig,.kubeconfig,*.kubeconfig,kube.config,kubeconfig.{yml,yaml,json}}",
    f"**/kubeconfig[._-]{_STAGE}{{,.yml,.yaml}}",
    "**/{,.}secrets.{json,toml,yml,yaml,ini,properties}",
    f"**/{{secrets[._-]{_STAGE},{_STAGE}.secrets}}.{{json,toml,yml,yaml}}",
    "!**/.github/workflows/*.{yml,yaml}",
    "**/{.secret,.secrets,secrets.txt}",
    "**/{.ssh,.gnupg,.aws,.azure,.kube}",
    "**/.docker/config.json",
    "**/.config/{gcloud,gh}",
    "**/{.cargo/credentials,.gem/credentials,.composer/auth.json,.m2/settings.xml}",
    "**/{,.}credentials.{json,toml,yml,yaml,ini,csv}",
    "**/{client_secret,service-account,service_account,serviceAccountKey,*firebase-adminsdk}*.json",
    "**/*.tfstate{,.backup}",
    "**/*.tfvars{,.json}",
    "!**/{,*[._-]}{example,sample,template}.tfvars",
    "**/credentials.tfrc.json",
    "**/.git",
)


class Section(Struct, frozen=True, kw_only=True, rename="camel"):
    """Keys that are not ours are ignored, since a `coc-settings.json` may serve as the file."""


class Mcp(Section, frozen=True, forbid_unknown_fields=True):
    """The `mcp.*` settings: the connection, the policy and the limits."""

    auto_start: bool = False
    transport: Literal["auto", "unix", "tcp"] = "auto"
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    auth_client_public_key: str | None = None
    auth_required: bool = True
    allowed_tools: tuple[str, ...] | None = None
    allowed_paths: tuple[str, ...] = ()
    denied_paths: tuple[str, ...] = ()
    secret_paths: tuple[str, ...] = SECRET_PATHS
    timeout: Count = 5000
    read_timeout: Count = 15000
    max_requests_per_second: Count = 60
    max_clients: Count = 64
    frame_max_bytes: Annotated[int, Meta(ge=1024)] = DEFAULT_FRAME_LIMIT
    idle_timeout: Count = 0
    max_concurrent_requests: Count = 4
    language_service_map: dict[str, str] = {}


class ServerSettings(Section, frozen=True):
    """The workspace server's lifetime, watcher, index and hooks."""

    idle_minutes: Annotated[float, Meta(gt=0)] = 30
    language_idle_minutes: Annotated[float, Meta(gt=0)] = 15
    watcher: Literal["auto", "inotify", "watchfiles", "scan"] = "auto"
    index: Literal["auto", "always", "off"] = "auto"
    hook_timeout: Annotated[int, Meta(gt=0)] = 5000


class LanguageServerSettings(Section, frozen=True):
    """One entry of `languageserver`."""

    command: str = ""
    args: tuple[str, ...] | None = None
    filetypes: tuple[str, ...] = ()
    root_patterns: tuple[str, ...] = ()
    initialization_options: Any = None
    settings: dict[str, Any] = {}
    env: dict[str, str] = {}
    enable: bool = True


class FetchHost(Section, frozen=True, forbid_unknown_fields=True):
    """What `fetch` may do at one host."""

    private: bool = False
    methods: tuple[str, ...] = ("GET", "HEAD")
    headers: dict[str, str] = {}


class Fetch(Section, frozen=True):
    """The settings of `fetch`."""

    timeout: Annotated[float, Meta(gt=0)] = 30
    hosts: dict[str, FetchHost] = {}


class Shell(Section, frozen=True):
    """The settings of `shell`."""

    allowed_commands: tuple[str, ...] | None = None
    network: bool = False
    sandbox: bool = True


class Notes(Section, frozen=True):
    """The settings of `notes`."""

    vaults: dict[str, str] = {}


class Sql(Section, frozen=True):
    """The settings of `sql`."""

    databases: dict[str, str] = {}
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30


class Inclusion(Section, frozen=True, forbid_unknown_fields=True):
    """A call whose answer a rule adds."""

    tool: str
    arguments: dict[str, Any] = {}


class Rule(Section, frozen=True, forbid_unknown_fields=True):
    """The calls whose answers go with a kind of file."""

    when: str
    include: tuple[Inclusion, ...]


class Context(Section, frozen=True):
    """The settings of `context`."""

    rules: tuple[Rule, ...] = ()


class Git(Section, frozen=True):
    """The settings of `git_write`."""

    hook_timeout: Count = 120_000


class ReviewSettings(Section, frozen=True, forbid_unknown_fields=True):
    """How the user reviews agents' edits."""

    mode: Literal["after", "before", "off"] = "after"
    timeout_seconds: Annotated[float, Meta(gt=0)] = 600


class GatewaySettings(Section, frozen=True, forbid_unknown_fields=True):
    """The settings of `deskmate serve`."""

    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    requests_per_minute: Count = 3600
    redis: str | None = None


class Audit(Section, frozen=True, forbid_unknown_fields=True):
    """The size of the audit log."""

    max_bytes: Annotated[int, Meta(ge=1024)] = 16 << 20
    keep: Annotated[int, Meta(ge=1, le=1000)] = 8


class Settings(Section, frozen=True):
    """All of a user's settings."""

    mcp: Mcp = Mcp()
    server: ServerSettings = ServerSettings()
    languageserver: dict[str, LanguageServerSettings] = {}
    fetch: Fetch = Fetch()
    shell: Shell = Shell()
    notes: Notes = Notes()
    sql: Sql = Sql()
    gateway: GatewaySettings = GatewaySettings()
    audit: Audit = Audit()
    context: Context = Context()
    git: Git = Git()
    review: ReviewSettings = ReviewSettings()


class ProjectMcp(Section, frozen=True, forbid_unknown_fields=True):
    """The `mcp.*` settings that a repository may bring."""

    denied_paths: tuple[Annotated[str, Meta(pattern="^[^!]")], ...] = ()  # an exception would undo the user's rules


class Project(Section, frozen=True):
    """All that a repository's `.deskmate.json` can say. It narrows access, and never widens it."""

    mcp: ProjectMcp = ProjectMcp()
    context: Context = Context()
