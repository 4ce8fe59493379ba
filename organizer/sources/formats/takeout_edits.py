"""Recognition of the edited copies in a Google Takeout, which share the JSON file of their original."""

import re
from unicodedata import normalize

_SUFFIXED_STEM = re.compile(r"(.+)-([^\d_().-]*)", re.DOTALL)
_EDIT_WORD = re.compile(
    r"""(?-i:EFFECTS|SMILE|MIX) | (?:ha\ |di|đã\ )?
    (?: edit(?:ed|ad[oa]|at.?)? | modifi(?:é|cat.?) | bearbeitet | bewerkt | edytowane | redig(?:er|uot|ēt)\w+
    | muokattu | muudetud | uprav[ae]n\w+ | szerkesztett | düzenlen\w+ | ure[đj]eno | chỉnh\ sửa
    | измен[её]н\w* | змінен\w+ | \w*реда[кг]\w+ | επεξεργ\w+ | ערוך | معد\S+ | تم\ تعديل\w* | \S*संपादित | \S*แก้ไข\S*
    | \w*(?:編集|编辑|編輯|修改|수정|편집)\w* )""",
    re.IGNORECASE | re.VERBOSE,
)
# A DCF name such as IMG_0001, or a name with a timestamp or WhatsApp's counter, optionally with Takeout's counter.
_GENERATED_STEM = re.compile(r"^[A-Z_][A-Z\d_]{3}\d{4}(?:\(\d+\))?$|\d{8}[-_]?(?:\d{6}|WA\d{4})")


def find_original_stem(stem: str, *, is_truncated: bool) -> str | None:
    """Return `stem` without its edit suffix, or None if it has none.

    The suffix is "-edited" in the account's language. Another word counts only if the rest identifies one capture,
    by being generated or by reaching the length limit (`is_truncated`): beach-sunset is not an edit of beach.
    """
    if not (match := _SUFFIXED_STEM.fullmatch(normalize("NFC", stem))):
        return None
    return match[1] if is_truncated or _EDIT_WORD.fullmatch(match[2]) or _GENERATED_STEM.search(match[1]) else None
