"""Download and verification of the model's files. No other module uses the network."""

import hashlib
from pathlib import Path
from typing import Any

from organizer.errors import OrganizerError
from organizer.jobs import Job

REPOSITORY = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
DOWNLOAD_MB = 815
WEIGHTS_FILE, TOKENIZER_FILE = "model.safetensors", "tokenizer.json"
_SHA256 = {
    TOKENIZER_FILE: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
    WEIGHTS_FILE: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
}
_PROGRESS_CAPTION = "Downloading the picture model (MB)"
_CHUNK_BYTES = 2**18  # Progress is reported, and cancellation checked, between chunks.


def list_missing_files(model_directory: Path) -> list[str]:
    return [name for name in _SHA256 if not (model_directory / name).is_file()]


def verify_model_directory(model_directory: Path) -> None:
    """Raise `OrganizerError` unless the files are the pinned ones; other weights give incompatible embeddings."""
    if missing_names := list_missing_files(model_directory):
        raise OrganizerError(f"{model_directory} is not a copy of {REPOSITORY}: missing {' and '.join(missing_names)}.")
    if invalid_paths := _find_invalid_files(model_directory):
        raise OrganizerError(f"{invalid_paths[0]} has the wrong checksum: it is corrupt, or is not from {REPOSITORY}.")


def download_model(job: Job) -> Path:
    """Download the files that are not in the Hugging Face cache, verify all, and return their directory."""
    model_directory = _download_files(job)
    invalid_paths = _find_invalid_files(model_directory)
    for path in invalid_paths:
        path.resolve().unlink()  # Delete the symlink's target, or the cache would return the same file.
    if invalid_paths:
        raise OrganizerError(f"The downloaded file {invalid_paths[0].name} has the wrong checksum; try again.")
    return model_directory


def _find_invalid_files(model_directory: Path) -> list[Path]:
    def compute_digest(name: str) -> str:
        with (model_directory / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return [model_directory / name for name, expected in _SHA256.items() if compute_digest(name) != expected]


def _download_files(job: Job) -> Path:
    from httpx2 import HTTPError, InvalidURL
    from huggingface_hub import constants, get_session, hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_XET = True  # Xet transfers run on their own threads, which a job cannot cancel.
    constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
    received_bytes = 0

    class DownloadProgress(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            nonlocal received_bytes
            received_bytes += int(n or 0)
            job.report_progress(_PROGRESS_CAPTION, received_bytes // 1_000_000, DOWNLOAD_MB)

    job.report_progress(_PROGRESS_CAPTION, 0, DOWNLOAD_MB)
    try:
        get_session()
    except (ValueError, InvalidURL) as error:  # Its message may quote the proxy's password.
        raise OrganizerError(
            "The picture model could not be downloaded, because the proxy setting (ALL_PROXY, HTTPS_PROXY or "
            "HTTP_PROXY) is not a URL that starts with http://, https://, socks5:// or socks5h://."
        ) from error
    try:
        paths = [
            hf_hub_download(REPOSITORY, name, revision=REVISION, token=False, tqdm_class=DownloadProgress)
            for name in _SHA256
        ]
    except (LocalEntryNotFoundError, HfHubHTTPError, HTTPError) as error:
        raise OrganizerError(
            "The picture model could not be downloaded, because Hugging Face cannot be reached; "
            "check the internet connection and any proxy, or choose a folder that holds a copy of the model."
        ) from error
    return Path(paths[0]).parent
