"""Who may use the service."""

import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from surefoot.settings import Settings


@dataclass(frozen=True)
class Access:
    settings: Settings
    host: str = "127.0.0.1"
    """What the service was told to listen on."""
    public: bool = False

    def refusal(self, headers: Headers) -> tuple[int, str] | None:
        """A status and why, or None to let the request in."""
        if self.settings.api_keys:
            if self._has_key(headers):
                return None
            return 401, "Send one of the service's keys, as Authorization: Bearer KEY"
        if not self._is_own_name(headers.get("host", "")):
            return 403, (
                "Without API keys the service answers only to localhost and to its address."
                " To reach it by another name, set SUREFOOT_API_KEYS."
            )
        if _from_another_origin(headers):
            return 403, "A web page of another origin cannot use this service."
        return None

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = key.strip().encode("latin-1")
        keys = [key.get_secret_value().encode() for key in self.settings.api_keys]
        matches = [hmac.compare_digest(offered, key) for key in keys if key]
        return scheme.lower() == "bearer" and any(matches)

    def _is_own_name(self, host: str) -> bool:
        """A stranger can point a domain at this machine, and a browser then sees one origin."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if name in ("localhost", self.host.lower()) or _is_address(name):
            return True
        on_a_space = bool(self.settings.space_id) and name.endswith(".hf.space")
        return self.public and ("." not in name or name.endswith(".local") or on_a_space)


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _from_another_origin(headers: Headers) -> bool:
    # A page can forge neither header. The first stays true behind a proxy that rewrites Host.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
