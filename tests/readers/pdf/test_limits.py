import zlib

import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import TooLarge
from pulpie_cli.extract.options import ExtractOptions
from tests.readers.pdf.builder import pdf, text

PAGE = pdf([text(72, 200, "Kept.")])


def deflate_bomb():
    """Return a stream of a few kilobytes that inflates to 2 GB, by repeating a flushed block."""
    deflater = zlib.compressobj()
    first, block = (
        deflater.compress(b" " * 2**20) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    stream = zlib.compress(first + block * 2048)
    head = b"<</Length %d/Filter[/FlateDecode/FlateDecode]>>" % len(stream)
    return b"6 0 obj\n%sstream\n%s\nendstream\nendobj\n" % (head, stream)


def nested_forms():
    form = (
        "{} 0 obj\n<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {} 0 R>>>>/Length 120>>"
        f"stream\n{'/X Do ' * 20}\nendstream\nendobj\n"
    )
    page = "5 0 obj\n<</Type/Page/Resources<</XObject<</X 7 0 R>>>>/Contents 6 0 R>>\nendobj\n"
    return (page + "".join(form.format(number, number + 1) for number in range(6, 18))).encode()


@pytest.mark.parametrize("objects", [deflate_bomb, nested_forms])
def test_bomb_is_refused_and_the_next_file_is_read(objects):
    bomb = PAGE.replace(b"trailer", objects() + b"trailer")
    with pytest.raises(TooLarge, match=r"more than 201 MB or \d s.*--max-archive-mb"):
        get(Content(bomb), extract=ExtractOptions(max_archive_mb=1))
    assert "Kept." in get(Content(PAGE)).markdown
