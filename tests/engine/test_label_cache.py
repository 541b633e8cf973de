"""The cache of the encoder's labels."""

import random
import shutil

from pulpie_cli.extract.encoder.cache import LabelCache, cache_file

ONE, OTHER = (1, 2, 128_000), (1, 2)


def test_classes_are_found_only_for_the_same_tokens_and_model():
    LabelCache("small").put({ONE: b"\x01\x00"})
    assert LabelCache("small").get([ONE, OTHER]) == {ONE: b"\x01\x00"}
    assert LabelCache("large").get([ONE]) == {}


def test_the_oldest_entries_are_evicted():
    cache, chunks = LabelCache("small", max_chunks=3), [(number,) for number in range(5)]
    for chunk in chunks:
        cache.put({chunk: b"\x01"})
    assert list(cache.get(chunks)) == chunks[2:]


def test_a_damaged_file_never_gives_a_wrong_label_and_is_replaced():
    rng = random.Random(2)
    expected = {(number,): bytes(rng.choices([0, 1], k=200)) for number in range(40)}
    cache = LabelCache("small")
    cache.put(expected)
    intact, lost = cache_file().read_bytes(), 0
    for _ in range(60):
        damaged = bytearray(intact[: rng.choice([None, None, 5000])])
        for _ in range(20):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        cache_file().write_bytes(damaged)
        found = cache.get(list(expected))
        assert found.items() <= expected.items()
        lost += len(expected) - len(found)
    assert lost
    cache_file().write_bytes(b"not a database" * 100)
    assert cache.get(list(expected)) == {}
    cache.put(expected)
    assert cache.get(list(expected)) == expected


def test_the_cache_may_be_deleted_or_unwritable(home, caplog):
    cache = LabelCache("small")
    cache.put({ONE: b"\x01"})
    shutil.rmtree(home / "cache")
    cache.put({OTHER: b"\x00"})
    assert cache.get([ONE, OTHER]) == {OTHER: b"\x00"}
    shutil.rmtree(home / "cache")
    (home / "cache").touch()
    cache.put({ONE: b"\x01"})
    assert cache.get([ONE]) == {}
    assert caplog.text.count("Continuing without the label cache") == 1
