"""The path and metadata of each demo photo, with realistic tagging noise."""

from datetime import datetime, timedelta
from random import Random
from typing import Literal, NamedTuple

from organizer.demo.subjects import LOCATIONS, THEMES, DemoTheme

MetadataStorage = Literal["IMG.jpg.xmp", "IMG.xmp", "IMG.jpg.txt", "embedded"]

_STORAGE_WEIGHTS: dict[MetadataStorage, int] = {"IMG.jpg.xmp": 5, "IMG.xmp": 2, "IMG.jpg.txt": 1, "embedded": 2}
_YEARS = (2021, 2022, 2023, 2024)
_CAMERAS = (
    ("Canon", "Canon EOS R6", "IMG_", ("canon", "eos", "50mm")),
    ("NIKON CORPORATION", "NIKON Z 6", "DSC_", ("Nikon", "nikkor", "35mm")),
    ("FUJIFILM", "X-T4", "DSCF", ("fujifilm", "23mm")),
)
_SOCIAL_TAGS = ("explore", "abigfave", "anawesomeshot", "flickrdiamond", "photooftheday", "instagood", "beautiful")
_PLURAL_VARIANTS = {
    "beach": "beaches", "birds": "bird", "boats": "boat", "cat": "cats", "dog": "dogs",
    "flowers": "flower", "mountains": "mountain", "sunset": "sunsets", "trees": "tree", "tulips": "tulip",
}  # fmt: skip
_UNTAGGED_FRACTION = 0.025
_DUPLICATE_COUNT = 5


class PhotoSpec(NamedTuple):
    path: str
    theme_index: int  # Into THEMES.
    seed: int  # For rendering the image.
    taken: datetime
    make: str
    model: str
    position: tuple[float, float] | None
    keywords: tuple[str, ...]
    hierarchical: tuple[str, ...]
    title: str
    stars: int
    storage: MetadataStorage


def generate_photo_specs() -> list[PhotoSpec]:
    rng = Random(1)
    specs: list[PhotoSpec] = []
    for theme_index, theme in enumerate(THEMES):
        start_times = [_sample_start_time(theme, rng) for _ in range(2)]
        for _ in range(theme.photo_count):
            taken = rng.choice(start_times) + timedelta(seconds=rng.randrange(4 * 3600))
            specs.append(_sample_spec(theme_index, len(specs), taken, rng))
    copies = rng.sample(specs, _DUPLICATE_COUNT)
    return specs + [spec._replace(path=f"To print/{spec.path.rpartition('/')[2]}") for spec in copies]


def _sample_start_time(theme: DemoTheme, rng: Random) -> datetime:
    hour = 19 if "night" in theme.shared_tags or "sunset" in theme.specific_tags else rng.randint(7, 14)
    return datetime(rng.choice(_YEARS), theme.month, rng.randint(1, 28), hour)


def _sample_spec(theme_index: int, photo_index: int, taken: datetime, rng: Random) -> PhotoSpec:
    theme = THEMES[theme_index]
    make, model, prefix, equipment_tags = _CAMERAS[taken.toordinal() % len(_CAMERAS)]
    keywords = _sample_keywords(theme, rng)
    for noise_tag, probability in (
        (rng.choice(equipment_tags), 0.3),
        (rng.choice(_SOCIAL_TAGS), 0.25),
        (str(taken.year), 0.12),
    ):
        if rng.random() < probability:
            keywords.append(noise_tag)
    position, hierarchical = None, []
    if theme.location:
        country, latitude, longitude = LOCATIONS[theme.location]
        if rng.random() < 0.6:
            position = (latitude + rng.uniform(-0.01, 0.01), longitude + rng.uniform(-0.01, 0.01))
        if rng.random() < 0.2:
            keywords.append(theme.location)
            hierarchical.append(f"Places|{country}|{theme.location}")
    title = f"{theme.specific_tags.partition(',')[0].capitalize()}, {theme.location or f'{taken.year}'}"
    is_tagged = rng.random() > _UNTAGGED_FRACTION
    return PhotoSpec(
        path=f"{taken.year}/{taken:%m}/{prefix}{1000 + photo_index * 7}.jpg",
        theme_index=theme_index,
        seed=photo_index,
        taken=taken,
        make=make,
        model=model,
        position=position,
        keywords=tuple(keywords) if is_tagged else (),
        hierarchical=tuple(hierarchical) if is_tagged else (),
        title=title if is_tagged and rng.random() < 0.3 else "",
        stars=rng.choice((0, 0, 0, 0, 2, 3, 3, 4, 4, 5)),
        storage=rng.choices(list(_STORAGE_WEIGHTS), list(_STORAGE_WEIGHTS.values()))[0],
    )


def _sample_keywords(theme: DemoTheme, rng: Random) -> list[str]:
    keywords = []
    for tags, probabilities in (
        (theme.shared_tags, (0.97, 0.75, 0.55, 0.35)),
        (theme.specific_tags, (0.92, 0.65, 0.4)),
    ):
        keywords += [
            tag for tag, probability in zip(tags.split(", "), probabilities, strict=False) if rng.random() < probability
        ]
    keywords = [_PLURAL_VARIANTS.get(tag, tag) if rng.random() < 0.2 else tag for tag in keywords]
    return [tag.title() for tag in keywords] if rng.random() < 0.15 else keywords
