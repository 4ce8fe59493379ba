"""Text formatting for messages."""

# `strftime` and `calendar` follow the locale that Qt sets, which would make GUI and CLI output differ.
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def format_count(count: int, noun: str) -> str:
    """Format `count` with `noun`, as in "1 photo" and "1,204 photos"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_quoted(name: str) -> str:
    return f"“{name}”"


def format_list(items: list[str], limit: int = 3) -> str:
    """Join at most `limit` of `items`, as in "a", "a and b" and "a, b, c and 2 more"."""
    parts = items if len(items) <= limit else [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1].rstrip() + "…"


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(max(1, round(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def format_size(byte_count: int) -> str:
    """Format `byte_count` in decimal units, such as "1.5 GB"."""
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if byte_count >= scale:
            return f"{byte_count / scale:,.1f} {unit}"
    return f"{-(-byte_count // 1000)} kB"
