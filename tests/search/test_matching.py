"""What a query finds, and in what order."""

import random
import string

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.core.errors import BadInput
from pulpie_cli.search import keywords
from pulpie_cli.search.inflection import word_forms
from pulpie_cli.search.query import MAX_QUERY_WORDS

# A query, a text that must come first, and one that is nearly as good.
RANKING_CASES = {
    "stems": ("caching", "The cache is small.", "The cash is small."),
    "camel case finds snake case": ("readOnlyHint", "Set read_only_hint.", "A hint: read only."),
    "snake case finds camel case": ("read_only_hint", "Set readOnlyHint.", "A hint: read only."),
    "words find a name": ("only hint", "Set readOnlyHint.", "Give a hint."),
    "a name with no breaks": ("fromIsoformat", "Use fromisoformat.", "Parse from isoformat."),
    "c++": ("c++", "Written in C++ today.", "C is C, in C."),
    "c#": ("C#", "Written in C# today.", "Written in C++ today."),
    "a flag": ("--force", "Pass `--force` to it.", "Force it, with force."),
    "a dotted name": ("a.b.c", "Call `a.b.c` for it.", "Call `c.b.a`, b or c."),
    "an operator": ("->>", "Use `->>` for text.", "Use `->` for text."),
    "a special method": ("__call__", "Define `__call__` on it.", "Call it, and call again."),
    "accents in the page": ("resume", "Un résumé court.", "Un texte court."),
    "accents in the query": ("Übersicht", "Eine Ubersicht.", "Eine Sicht."),
    "Chinese": ("缓存", "请先清除缓存再试。", "存款很缓慢。"),
    "Japanese beside Latin": ("API キャッシュ", "このAPIのキャッシュを消す。", "このAPIを消す。"),
    "one ideograph": ("猫", "我的猫很小。", "我的狗很小。"),
    "Korean with a particle": ("캐시", "캐시를 지웁니다.", "파일을 지웁니다."),
    "Hindi": ("किताब", "यह किताब है।", "यह कुतुब है।"),
    "only stop words": ("to be", "To be, or not.", "Nothing here."),
    "a keyword in capitals": ("DISTINCT ON", "Use DISTINCT ON here.", "Use DISTINCT here."),
    "neighbours": ("thread pool", "A thread pool. One two.", "A pool one. Two thread."),
    "a heading": ("retry", "## Retry\n\nHow it goes.", "## Notes\n\nWe retry it."),
    "a page over a link to it": (
        "retry",
        "We retry it after a while.",
        "- [Retry](x.md)\n- [Retry it](y.md)",
    ),
    "the start of a word": ("kube", "Run Kubernetes here.", "Run a cube here."),
    "a start that is longer than the stem": ("configura", "Its configuration.", "Its figure."),
    "a start with a star": ("kube*", "Run Kubernetes here.", "Run a cube here."),
    "a word before its completion": ("auth", "Set auth here.", "Set authors here."),
    "a name before its completion": ("str", "## `class str`\n\nA.", "## `str.strip`\n\nA."),
    "an operator in prose": ("||", "`||` joins two texts.", "```\na || b || c || d\n```"),
    "an operator between operands": ("::", "Write `'1'::int` for it.", "Write `a: b` for it."),
    "an operator named before one used": ("::", "Write `::` for it.", "Write `a::b` for it."),
    "a keyword with a star": ("except*", "Write `except*` for it.", "Write `except` for it."),
    "Russian": ("настройка", "Откройте новые настройки.", "Откройте новые стройки."),
    "a Russian adjective": ("новый", "Это новая книга.", "Это старая книга."),
    "Greek": ("αρχείο", "Η λίστα των αρχείων.", "Η λίστα των φακέλων."),
    "German": (
        "Haus",
        "Die Kinder spielen jeden Nachmittag zwischen den alten Häusern unserer kleinen Stadt.",
        "Die Kinder spielen jeden Nachmittag zwischen den alten Bäumen unserer kleinen Stadt.",
    ),
    "Spanish": (
        "instalación",
        "Para instalar el programa, abra la carpeta y siga los pasos que aparecen en la pantalla.",
        "Para eliminar el programa, abra la carpeta y siga los pasos que aparecen en la pantalla.",
    ),
    "a page that is partly translated": (
        "Haus",
        "This is the part of the page that is still in English, and that is most of it.\n\n"
        "Die Kinder spielen jeden Nachmittag zwischen den alten Häusern unserer kleinen Stadt.",
        "Die Kinder spielen jeden Nachmittag zwischen den alten Bäumen unserer kleinen Stadt.",
    ),
    "Ukrainian": (
        "користувач",
        "Ця програма показує список усіх користувачів, які зараз працюють у системі.",
        "Ця програма показує список усіх процесів, які зараз працюють у системі.",
    ),
    "Bulgarian": (
        "файл",
        "Тази програма показва всички файловете, които се намират в текущата директория.",
        "Тази програма показва всички папките, които се намират в текущата директория.",
    ),
    "Hebrew behind a prefix": ("מחשב", "הקובץ נמצא במחשב שלך.", "הקובץ נמצא בתיקייה שלך."),
    "a Hebrew prefix in the query": ("והמחשב", "זה מחשב חדש.", "זה קובץ חדש."),
    "Arabic behind a prefix": ("كتاب", "قرأت المجلة والكتاب.", "قرأت المجلة والرسالة."),
    "not a link's address": ("retry", "We retry.", "See [this](https://retry.example/retry)."),
}


PARADIGMS = {
    "uk": ["файл файлу файлів файлами", "система систем системою", "налаштування налаштувань"],
    "bg": ["файл файлът файла файлове файловете", "опция опцията опции опциите"],
    "sr": ["датотека датотеке датотекама datoteku"],
}


@pytest.mark.parametrize("language", PARADIGMS)
def test_the_forms_of_a_word_share_a_stem_of_their_own(language):
    stems = [{word_forms(word, language) for word in each.split()} for each in PARADIGMS[language]]
    assert [len(each) for each in stems] == [1] * len(set().union(*stems))


@pytest.mark.parametrize("case", RANKING_CASES)
def test_the_right_text_comes_first(case, write_page, folder):
    query, right, wrong = RANKING_CASES[case]
    write_page("a", f"# Page\n\n{wrong}")
    path = write_page("b", f"# Page\n\n{right}")
    best = grep(query, directory=folder).hits[0]
    assert (best.path, best.partial) == (path, False)


# A query, a text that says the same in other words, and one that shares as many of its words.
PARAPHRASES = {
    "a synonym": ("delete a folder", "Removes a directory.", "Removes a user."),
    "a repeated word": ("delete" + " folder" * 4, "Delete a directory.", "Delete a user."),
    "a question": (
        "How can I kill a query?",
        "A query can be aborted at any time.",
        "A query can be printed at any time.",
    ),
    "no one word for it": (
        "why is my import slow",
        "An import takes longer when the cache is cold.",
        "An import names a module when the package is known.",
    ),
    "an everyday word": (
        "How do I get the biggest item of a list?",
        "Returns the maximum element of a list.",
        "Returns the first element of a list.",
    ),
}


@pytest.mark.parametrize("case", PARAPHRASES)
def test_the_same_meaning_in_other_words_comes_first(case, write_page, folder):
    query, right, wrong = PARAPHRASES[case]
    write_page("a", f"# Page\n\n{wrong}")
    path = write_page("b", f"# Page\n\n{right}")
    best = grep(query, directory=folder).hits[0]
    assert (best.path, best.partial) == (path, True)


@pytest.mark.parametrize("query", ["for vs while", "while versus for?"])
def test_a_stop_word_that_is_compared_is_searched_for(query, write_page, folder):
    write_page("a", "# Loops\n\nA `while` loop repeats. Speed vs size, versus clarity.")
    path = write_page("b", "# Loops\n\nPrefer `for` to `while`.")
    assert [hit.path for hit in grep(query, directory=folder).hits if not hit.partial] == [path]


def test_a_passage_on_the_topic_is_a_candidate_among_many_with_the_words(write_page, folder):
    filler = "".join(f"## Note {n}\n\nMake a smaller image.\n\n" for n in range(300))
    write_page("notes", f"# Notes\n\n{filler}")
    path = write_page("tools", "# Resize\n\nTakes the new width of the image, in pixels.")
    query = "How do I make a smaller copy of an image?"
    assert path in [hit.path for hit in grep(query, directory=folder).hits]


@pytest.mark.parametrize(
    ("query", "unknown"),
    [
        ("How do I deploy to Kubernetes?", "Kubernetes"),
        ("deploy helm kubernetes", "helm or kubernetes"),
        ("deploying servers", None),
        ("deploy serv", None),
        ("kubernetes", None),
    ],
)
def test_hits_come_with_the_words_that_no_page_has(query, unknown, write_page, folder):
    write_page("a", "# Page\n\nDeploy it to a server.")
    expected = unknown and f"No page has the word {unknown}, so these hits may be no answer."
    assert grep(query, directory=folder).caution == expected


def test_a_synonym_of_only_some_words_is_no_hit(write_page, folder):
    write_page("a", "# Page\n\nRemoves a directory.")
    assert grep("yellow folder", directory=folder).hits == ()


@pytest.mark.parametrize("query", ["ERR_FS_", "ERR_FS_*", "err_fs_", "`ERR_FS_`"])
def test_the_start_of_a_name_is_in_every_hit(query, write_page, folder):
    write_page("apart", "# Codes\n\nThe err from fs, as in `cb(err, fs)`, `ERR_FS` or `ERR_FSYNC`.")
    plain = write_page("plain", "# One\n\nIt fails with ERR\\_FS\\_EISDIR.")
    code = write_page("code", "# Two\n\nIt fails with `ERR_FS_TOO_LARGE`.")
    assert {hit.path for hit in grep(query, directory=folder).hits} == {plain, code}


@pytest.mark.parametrize("query", ["PyDict_", "pydict_"])
def test_the_start_of_a_name_may_have_capitals(query, write_page, folder):
    write_page("apart", "# One\n\nA `PyDictObject` is a py dict.")
    path = write_page("name", "# Two\n\nCall `PyDict_Next`.")
    assert [hit.path for hit in grep(query, directory=folder).hits] == [path]


@pytest.mark.parametrize(
    ("name", "frontmatter"),
    [
        ("zebra-crossing.md", ""),
        ("zebra/README.md", ""),
        ("a.md", "tags: [horse, zebra]"),
        ("a.md", "tags: zebra"),
        ("a.md", "aliases:\n  - Plains zebra\n  - {not: text}"),
        ("a.md", "title: : broken\ntags: [zebra"),
    ],
)
def test_a_page_is_found_by_its_file_name_tags_and_aliases(name, frontmatter, folder):
    (path := folder / name).parent.mkdir(exist_ok=True)
    path.write_text(f"---\n{frontmatter}\nid: x\n---\n# Stripes\n\nIntro.\n\n## More\n\nText.\n")
    best = grep("zebra", directory=folder).hits[0]
    assert (best.path, best.heading, best.partial) == (path, "Stripes", False)


def test_frontmatter_names_the_language_of_a_short_page_and_may_change(folder):
    for language, hits in [("en", 0), ("de-AT", 1), ("xx", 0)]:
        (folder / "a.md").write_text(f"---\nlang: {language}\n---\nHäusern\n", encoding="utf-8")
        assert len(grep("Hauses", directory=folder).hits) == hits


def test_a_hit_says_where_it_is(write_page, folder):
    path = write_page(
        "queue",
        '# Queues\n\nIntro.\n\n## Objects\n\n<a id="queue.Queue.join"></a>\n'
        "#### `queue.Queue.join()`\n\nBlocks until done.\n\n## Other things\n\nMore.",
    )
    hit = grep("queue join", directory=folder).hits[0]
    assert (hit.path, hit.title) == (path, "Queues")
    assert hit.heading == "Queues > Objects > queue.Queue.join()"
    assert hit.source == "https://docs.example.com/queue.html#queue.Queue.join"
    assert hit.text == "#### `queue.Queue.join()`\n\nBlocks until done."
    assert path.read_text().split("\n")[hit.line - 1] == "#### `queue.Queue.join()`"
    assert grep("more", directory=folder).hits[0].source.endswith("queue.html#other-things")


def test_signatures_that_share_a_text_are_one_hit(write_page, folder):
    write_page("a", "# A\n\nIntro.\n\n## `first()`\n\n## `second()`\n\nThey do the same.")
    assert [hit.text for hit in grep("first", directory=folder).hits] == [
        "## `first()`\n\n## `second()`\n\nThey do the same."
    ]


def test_a_long_table_is_found_in_pieces_that_have_its_header(write_page, folder):
    rows = "".join(f"| option{number} | What it is for |\n" for number in range(400))
    write_page("a", f"# Options\n\n| Name | Use |\n| --- | --- |\n{rows}")
    (hit,) = grep("option333", directory=folder).hits
    assert hit.text.startswith("| Name | Use |\n| --- | --- |\n| option")
    assert "| option333 |" in hit.text
    assert len(hit.text) <= 2800


def test_a_hit_that_lacks_a_word_is_partial(write_page, folder):
    write_page("both", "# One\n\nApples and pears.")
    write_page("one", "# Two\n\nApples.")
    assert [hit.partial for hit in grep("the apples or pears", directory=folder).hits] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("query", "written", "other"),
    [
        ("c++", "C/C++", "C"),
        ("C#", "**C#**", "C"),
        ("--force", "`--force`", "force"),
        ("--dry-run", "**--dry-run**", "a dry run"),
    ],
)
def test_a_symbol_is_not_its_bare_word(query, written, other, write_page, folder):
    path = write_page("symbol", f"# One\n\nUse {written} here.")
    bare = write_page("bare", f"# Two\n\nUse {other} here.")
    hits = grep(query, directory=folder).hits
    assert [(hit.path, hit.partial) for hit in hits] == [(path, False), (bare, True)]
    assert [hit.path for hit in grep(f'"{query}"', directory=folder).hits] == [path]


@pytest.mark.parametrize("query", ["frobnicate ::", "what is ::"])
def test_an_operator_beside_words_that_no_page_has(query, write_page, folder):
    path = write_page("a", "# Page\n\nWrite `a::b` for it.")
    assert [hit.path for hit in grep(query, directory=folder).hits] == [path]


def test_the_end_of_a_long_query_changes_nothing(write_page, folder):
    write_page("a", "# Page\n\nDelete a file.")
    write_page("b", "# Page\n\nDelete a user.")
    start = "delete " * (MAX_QUERY_WORDS - 1) + "it"
    assert grep(f"{start} account 1.2", directory=folder) == grep(start, directory=folder)


def test_a_quoted_phrase_is_required(write_page, folder):
    write_page("apart", "# One\n\nThe state of art, and the art of the state.")
    path = write_page("together", "# Two\n\nIt is state of the art.")
    assert [hit.path for hit in grep('"state of the art"', directory=folder).hits] == [path]


def test_release_notes_rank_down_unless_a_version_is_asked_for(write_page, folder):
    notes = "".join(f"## 1.{n}.0\n\nFixed retry delay. Added more.\n\n" for n in range(4))
    past = write_page("past", f"# Through the years\n\n{notes}")
    guide = write_page(
        "guide", "# 4.2. Settings\n\nAfter a failure there is a delay before each retry."
    )
    assert grep("retry delay", directory=folder).hits[0].path == guide
    assert grep("retry delay 1.2", directory=folder).hits[0].path == past


def test_a_section_is_found_by_the_text_of_links_to_it_while_they_last(write_page, folder):
    write_page("ref/syntax", "# Syntax\n\nIntro.\n\n## Assignment expressions\n\nThey bind a name.")
    linking = write_page(
        "faq/ops", "# FAQ\n\nSee the [walrus](../ref/syntax.md#assignment-expressions)."
    )
    headings = {hit.heading for hit in grep("walrus", directory=folder).hits}
    assert headings == {"FAQ", "Syntax > Assignment expressions"}
    linking.unlink()
    assert grep("walrus", directory=folder).hits == ()


def test_a_long_section_is_found_by_its_name_among_many_mentions(write_page, folder, monkeypatch):
    monkeypatch.setattr(keywords, "_CANDIDATES_PER_INDEX", 1)
    write_page(
        "a", "# Page\n\n" + "## Part\n\nA str, a str, a str.\n\n" * 9 + "## Other\n\nNo.\n\n" * 20
    )
    path = write_page("b", "# Types\n\nIntro.\n\n## `class str`\n\n" + "It holds text. " * 100)
    assert grep("str", directory=folder, limit=1).hits[0].path == path


def test_common_words_still_find_the_best_in_a_large_index(write_page, folder, monkeypatch):
    monkeypatch.setattr(keywords, "MAX_SCORED_ROWS", 3)
    for number in range(6):
        write_page(f"{number}", f"# Page\n\nA queue is mentioned, as is how to join, and {number}.")
    path = write_page("z", "# Queue\n\nIntro.\n\n## Join\n\nWaits.")
    assert grep("queue join", directory=folder).hits[0].path == path


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cachign", "caching"),
        ("the semaphroe", "the semaphore"),
        ("настрйоки йода", "настройки йода"),
        ("résmué", "résumé"),
        ("semaph", None),
        ("zzzzzz", None),
        ("caching", None),
    ],
)
def test_a_spelling_is_suggested(typed, meant, write_page, folder):
    write_page("a", "# Notes\n\nOn caching behind a semaphore. Un résumé. Настройки.")
    assert grep(typed, directory=folder).suggestion == meant


@pytest.mark.parametrize(
    ("site", "count"),
    [
        ("example.com", 2),
        ("https://www.example.com/", 2),
        ("DOCS.example.com", 1),
        ("ample.com", 0),
        ("localhost", 1),
        ("localhost:81", 0),
    ],
)
def test_site_takes_a_host_and_its_subdomains(site, count, write_page, folder):
    for name, host in enumerate(["docs.example.com", "www.example.com", "localhost:8000"]):
        write_page(name, "# Page\n\nApples.", site=host)
    assert len(grep("apples", directory=folder, site=site).hits) == count


@pytest.mark.usefixtures("trusted_mtimes")
def test_any_text_is_a_query(write_page, folder):
    write_page("a", "# Page\n\nApples AND pears.")
    rng = random.Random(0)
    pieces = [*string.punctuation, *" \n\0\udc80é漢ि＂", "AND", "NEAR(", "body:", "_", "apples"]
    pieces += ["ה", "ـ", "й", "ab_", "::", " pears "]
    for _ in range(150):
        noise = "".join(rng.choices(pieces, k=rng.randint(0, 8)))
        assert len(grep(noise, directory=folder).hits) <= 1
        assert grep(f"pears {noise}".replace('"', "").replace("＂", ""), directory=folder).hits
    assert grep("pears " * 100_000, directory=folder).hits


def test_the_limit_has_a_default_no_maximum_and_must_be_positive(write_page, folder):
    write_page("a", "# Page\n\n" + "## Part\n\nApples.\n\n" * 150)
    assert len(grep("apples", directory=folder).hits) == 8
    assert len(grep("apples", directory=folder, limit=10**30).hits) == 150
    with pytest.raises(BadInput, match="--limit is 0"):
        grep("apples", directory=folder, limit=0)


@pytest.mark.parametrize("code", ["```\nretry\n```", "~~~\nretry\n~~~", "- ```\n  retry\n  ```"])
def test_a_word_in_prose_ranks_above_the_same_word_in_code(code, write_page, folder):
    write_page("a", f"# Page\n\n{code}")
    prose = write_page("b", "# Page\n\nretry")
    assert grep("retry", directory=folder).hits[0].path == prose
