import pytest

from surefoot.errors import UsageError
from surefoot.models.address import ollama_url, shown


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("box", "http://box:11434"),
        ("box:99", "http://box:99"),
        ("box:", "http://box:11434"),
        (":99", "http://127.0.0.1:99"),
        ("http://box", "http://box"),
        ("https://box/ollama/", "https://box/ollama"),
        ("box/ollama", "http://box:11434/ollama"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("http://0.0.0.0:99", "http://127.0.0.1:99"),
        ("::", "http://[::1]:11434"),
        ("[::]:99", "http://[::1]:99"),
        ("[::1]", "http://[::1]:11434"),
        (' "box:99" ', "http://box:99"),
        ("me:secret@box", "http://me:secret@box:11434"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert ollama_url(host) == url


@pytest.mark.parametrize("host", ["ftp://box", "box:port", "box:70000", "two words", "a..b", "[::"])
def test_a_malformed_host_is_a_usage_error(host):
    with pytest.raises(UsageError, match="OLLAMA_HOST is not an address"):
        ollama_url(host)


def test_a_password_in_an_address_is_never_shown():
    assert shown("http://me:secret@box:99/path") == "http://box:99/path"
