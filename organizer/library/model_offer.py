"""The offer of the embedding model, for a library in which many photos have no keywords."""

from typing import NamedTuple

from organizer.formatting import format_count

# An offer is due from either threshold; fewer photos do not justify the download.
_MIN_UNTAGGED_COUNT = 100
_MIN_UNTAGGED_FRACTION = 0.1


class ModelOffer(NamedTuple):
    untagged_count: int
    photo_count: int
    download_megabytes: int  # 0 if the model is already on this computer.

    @property
    def title(self) -> str:
        verb = "has" if self.untagged_count == 1 else "have"
        return f"{self.untagged_count:,} of {format_count(self.photo_count, 'photo')} {verb} no keywords"

    @property
    def description(self) -> str:
        size = self.download_megabytes
        download_text = f"is a download of {size:,} MB" if size else "is already downloaded"
        return (
            "The picture model would sort photos into topics by what they show, and let labels and search find them. "
            f"It {download_text}, and your photos never leave the computer."
        )


def is_offer_due(untagged_count: int, photo_count: int) -> bool:
    return untagged_count > 0 and untagged_count >= min(_MIN_UNTAGGED_COUNT, _MIN_UNTAGGED_FRACTION * photo_count)
