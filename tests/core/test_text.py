import pytest

from motion_style.core.errors import MotionError
from motion_style.core.formats.text import read_text

FORMS = ['{"description": "%s"}', "participant,stimulus,answer\n" + "%s,s0123456789,child\n" * 40]
WORDS = ["plain", "José", "Müller", "€", "µs", "−", "Łódź", "左足", "Привет"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_short_files_in_any_usual_encoding(tmp_path, encoding):
    for text in (form.replace("%s", word) + end for form in FORMS for word in WORDS for end in ("", "\n")):
        if text.encode(encoding, "replace").decode(encoding) == text:
            (tmp_path / "a").write_bytes(text.encode(encoding))
            assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(("content", "words"), [(b"", "empty"), (b" \n", "empty"), (bytes(range(255)), "not text")])
def test_what_is_no_text_is_refused(tmp_path, content, words):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(MotionError, match=words):
        read_text(tmp_path / "a")
