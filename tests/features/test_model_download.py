import pytest
from huggingface_hub import close_session

from organizer.errors import OrganizerError
from organizer.features.model_download import download_model
from organizer.jobs import Job


@pytest.mark.parametrize("proxy", ["socks://user:secret@proxy.invalid", "socks4://proxy.invalid", "http://a.invalid:b"])
def test_download_model_unsupported_proxy_raises_clear_error(monkeypatch, proxy):
    monkeypatch.setenv("all_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("The download started."))
    close_session()
    with pytest.raises(OrganizerError, match="proxy setting") as error:
        download_model(Job())
    assert "secret" not in str(error.value)
