"""Looking up the name of an API, in a search and in a page."""

import pytest

from pulpie_cli.commands.cat import cat
from pulpie_cli.commands.grep import grep
from pulpie_cli.core.errors import BadInput
from pulpie_cli.search.identifiers import names_in_heading, parse_identifier, shorten_heading
from pulpie_cli.search.outline import select_section

PAGE = """\
# File system

## Removing with fs.rm and others

Call `fs.rm`, since fs.rm removes. See fs.rm. Set `max_retries`, or pass `--dry-run`.

## `fs.rmdir(path)`

Removes a folder.

- `recursive`: ignored.

## `fs.rm(path[, options])`

Deletes.

- `options`
  - `force`: ignore errors.
  - `recursive`: descend.

    Slow.
- `path`: where.

## `fs.cpSync(from, to)`

Copies. No glob is expanded.

## `fs.write(buffer)`

## `fs.write(text)`

Writes.

## `promises.cp(from, to)`

**mode** (int)

How to copy.

*owner* is a user.

- `-O`\\
  `--no-owner`: none.

**flags** (int)

| Name | Meaning |
| --- | --- |
| `EXCL` | Fail. |
| `CLONE` | Share. |

## Event: `'spawn'`

It started.

## `child.spawn(cwd, env)`

If *cwd* is given, it runs there.

Slashes are fine.

If *env* is given, it gets that.

- **--[no-]lease**

  **--lease=REF**

  **--rent**

  Check first.

## Path

A section.

## `class Dir`

<a id="dir-close"></a>
### `close()`

Closes the folder.

## `class Watcher`

<a id="watcher-close"></a>
### `close()`

Stops.
"""

IDENTIFIERS = {
    **{name: name for name in ("fs.rm", "max_age", "readFile", "--no-owner", "a::b", "__init__")},
    "`open()`": "open",
    "fs.rm(path, done)": "fs.rm",
    "node:fs": "node:fs",
    "count(*)": None,
    "@functools.cache": "functools.cache",
    **dict.fromkeys(["queue", "Queue", "SQL", "ERR_FS_", "3.11", "a b_c", "end.", "c++", ""]),
}


@pytest.mark.parametrize("query", IDENTIFIERS)
def test_only_a_query_that_is_spelled_as_code_is_a_name(query):
    assert parse_identifier(query) == IDENTIFIERS[query]


HEADINGS = {
    "coroutine asyncio.Queue.join()": "asyncio.Queue.join",
    "Static method: Buffer.from(array)": "Buffer.from",
    "28.2.3. pg_stat_activity": "pg_stat_activity",
    "work_mem (integer)": "work_mem",
    "PyObject *PyDict_New()": "PyDict_New",
    "Flask.request_class: type[Request] = Request": "Flask.request_class",
    "function parse<T>(text: string): T": "parse",
    "-O, --no-owner": "-O --no-owner",
    "Queue Objects": "",
    "": "",
}


@pytest.mark.parametrize("heading", HEADINGS)
def test_the_names_that_a_heading_defines(heading):
    assert names_in_heading(heading) == HEADINGS[heading].split()


SHORTENED = {
    "class flask.Flask(import_name, static_url_path=None)": "class flask.Flask(…)",
    "flask.Flask.request_class: type[Request] = Request": "flask.Flask.request_class",
    "fs.rm(path)": None,
    "DEP0081: fs.truncate() using a file descriptor": None,
    "Write-ahead logging (WAL) and its many settings": None,
}


@pytest.mark.parametrize("heading", SHORTENED)
def test_only_a_long_signature_is_shortened(heading):
    assert shorten_heading(heading) == (SHORTENED[heading] or heading)


FIRST_HITS = {
    "fs.rm": "fs.rm(path[, options])",
    "fs.write()": "fs.write(buffer)",
    "cpSync": "fs.cpSync(from, to)",
    "Watcher.close": "class Watcher > close()",
    "maxRetries": "Removing with fs.rm and others",
    "--dry-run": "Removing with fs.rm and others",
}


@pytest.mark.parametrize("name", FIRST_HITS)
def test_a_name_gives_its_definition_first_or_else_a_mention(name, write_page, folder):
    write_page("fs", PAGE)
    found = grep(name, directory=folder)
    assert (found.missing, found.hits[0].heading) == (None, f"File system > {FIRST_HITS[name]}")


NEAREST = {
    "fs.globSync": ("fs.cpSync",),
    "fs.cp": ("promises.cp",),
    "fs.rmdirs": ("fs.rmdir",),
    "max_retry": ("max_retries",),
    "--dry": ("--dry-run",),
    "zebra.stripes": (),
}


@pytest.mark.parametrize("name", NEAREST)
def test_a_name_that_no_page_has_is_missing(name, write_page, folder):
    write_page("fs", PAGE)
    found = grep(name, directory=folder)
    assert (found.missing.name, found.missing.nearest[:1]) == (name, NEAREST[name])
    assert all(hit.partial for hit in found.hits)


def test_a_misspelt_name_is_nearest_to_one_that_ranks_low_for_it(write_page, folder):
    write_page("many", "".join(f"## `cli.f{n}()`\n\nA cli of cli {n}.\n\n" for n in range(300)))
    write_page("one", "## `cli.option()`\n\n" + "Adds a flag. " * 100)
    assert grep("cli.optoin", directory=folder).missing.nearest[0] == "cli.option"


CLASSES = """\
# Shapes

## Glossary

### draw

To draw is to paint. Use `shapes.draw`.

## `shapes.draw(shape)`

Paints. Call `shapes.tint()` first.

## `shapes.color.tint()`

Colors.

## `shapes.Pen.lift()`

Unlike `shapes.color.lift`, it stops.

## `class shapes.Shape`

```python
class Shape(Generic[T], metaclass=Meta):
    sides: int
```

For example:

```python
Shape(
    corners = 3
)
```

### `shapes.Shape.area()`

The size.

## `class shapes.Polygon`

A subclass of [`Shape`](#shapes.Shape). Its subclasses include `Square`.

## `class shapes.Square`

```ts
interface Square<T extends Pen = Pen> extends Polygon<T>, svg.Node {}
```

### `shapes.Square.side`

The length.

## `class shapes.Circle`

This class inherits from the following:

- `shapes.Shape`

## `class shapes.Oval`

Not round.

## `class icons.Circle`

An icon.

### `icons.Circle.area()`

In pixels.
"""
INHERITED = "{} is inherited, and documented as shapes.Shape.{}."
RESPELLED = "No page has {} as it is written. The nearest is {}."
INDIRECT_NAMES = {
    "draw()": ("shapes.draw(shape)", None),
    "shapes.tint": ("shapes.color.tint()", None),
    "Shape.sides": ("class shapes.Shape", None),
    "Polygon.area": ("shapes.Shape.area()", INHERITED.format("Polygon.area", "area")),
    "Square.sides": ("class shapes.Shape", INHERITED.format("Square.sides", "sides")),
    "sh.Square.area": ("shapes.Shape.area()", INHERITED.format("sh.Square.area", "area")),
    "sh.draw": ("shapes.draw(shape)", RESPELLED.format("sh.draw", "shapes.draw")),
    "sq.side": ("shapes.Square.side", RESPELLED.format("sq.side", "shapes.Square.side")),
    "Pen.Lift": ("shapes.Pen.lift()", RESPELLED.format("Pen.Lift", "shapes.Pen.lift")),
}


@pytest.mark.parametrize("name", INDIRECT_NAMES)
def test_an_inherited_aliased_or_respelled_name_is_found(name, write_page, folder):
    write_page("shapes", CLASSES)
    found = grep(name, directory=folder)
    heading = found.hits[0].heading.rpartition(" > ")[2]
    assert (heading, found.caution) == INDIRECT_NAMES[name]
    assert not (found.missing or found.hits[0].partial)


def test_each_class_of_a_name_gives_its_member(write_page, folder):
    write_page("shapes", CLASSES)
    hits = grep("Circle.area", directory=folder).hits
    assert [hit.text.rpartition("\n")[2] for hit in hits[:2]] == ["In pixels.", "The size."]


POSSIBLE_BASES = {
    "Polygon.side": (),
    "Shape.corners": (),
    "shapes.lift": (),
    "np.draw": (),
    "other.Shape.area": (),
    "Square.lift": ("svg.Node",),
    "Oval.area": ("shapes.Shape",),
}


@pytest.mark.parametrize("name", POSSIBLE_BASES)
def test_a_member_of_something_else_is_missing(name, write_page, folder):
    write_page("shapes", CLASSES)
    assert grep(name, directory=folder).missing.possible_bases == POSSIBLE_BASES[name]


@pytest.mark.parametrize(("name", "is_missing"), [("fs.globSync", True), ("fs.cpSync", False)])
def test_a_question_says_that_its_name_is_missing(name, is_missing, write_page, folder):
    write_page("fs", PAGE)
    found = grep(f"how to use {name}?", directory=folder)
    assert (found.missing, f"No page has the name {name}." in str(found.caution)) == (
        None,
        is_missing,
    )


def test_a_name_is_found_among_many_with_the_same_stem(write_page, folder):
    write_page(
        "a", "# A\n\n" + "".join(f"## max_retries {n}\n\nmax_retries\n\n" for n in range(200))
    )
    write_page("b", "# B\n\n" + "Words. " * 200 + "Set max_retry.")
    assert grep("max_retry", directory=folder).missing is None


def test_the_command_says_first_that_a_name_is_missing(write_page, folder, pulpie):
    write_page("fs", PAGE)
    run = pulpie("grep", "fs.rmdirs", "-d", folder, "-n", 1)
    assert run.stderr == (
        "No page has the name fs.rmdirs. Searched: docs.example.com. Nearest names: fs.rmdir.\n"
    )
    assert (run.returncode, run.stdout.count("\n")) == (1, 1)


WRITE = "## `fs.write(buffer)`\n\n## `fs.write(text)`\n\nWrites.\n"
SECTIONS = {
    "fs.rmdir": "## `fs.rmdir(path)`\n\nRemoves a folder.\n\n- `recursive`: ignored.\n",
    "fs.rm": PAGE[PAGE.index("## `fs.rm(") : PAGE.index("\n## `fs.cpSync")],
    "rm()": PAGE[PAGE.index("## `fs.rm(") : PAGE.index("\n## `fs.cpSync")],
    "fs.write": WRITE,
    "fs.write(buffer)": WRITE,
    "Watcher > close": '<a id="watcher-close"></a>\n### `close()`\n\nStops.\n',
    "Watcher.close": '<a id="watcher-close"></a>\n### `close()`\n\nStops.\n',
    "#close": '<a id="dir-close"></a>\n### `close()`\n\nCloses the folder.\n',
    "fs.rm > recursive": "- `recursive`: descend.\n\n  Slow.\n",
    "fs.rm.path": "- `path`: where.\n",
    "fs.rm > path": "- `path`: where.\n",
    "promises.cp > owner": "*owner* is a user.\n\n- `-O`\\\n  `--no-owner`: none.\n",
    "--no-owner": "- `-O`\\\n  `--no-owner`: none.\n",
    "spawn > cwd": "If *cwd* is given, it runs there.\n\nSlashes are fine.\n",
    **dict.fromkeys(
        ["--lease", "--rent"],
        "- **--[no-]lease**\n\n  **--lease=REF**\n\n  **--rent**\n\n  Check first.\n",
    ),
    "force": "- `force`: ignore errors.\n",
    "promises.cp > mode": "**mode** (int)\n\nHow to copy.\n",
    "promises.cp > CLONE": "| Name | Meaning |\n| --- | --- |\n| `CLONE` | Share. |\n",
}


@pytest.mark.parametrize("section", SECTIONS)
def test_a_name_selects_its_section_or_parameter(section):
    assert select_section(PAGE, section) == SECTIONS[section]


REFUSALS = {
    "close": r"2 sections match 'close': close\(\) \(#dir-close\); close\(\) \(#watcher-close\)",
    "fs.rmd": r"no section 'fs.rmd'. Nearest names: fs.rm",
    "fs.rm > mode": "no section",
    "Dir.write": "no section",
}


@pytest.mark.parametrize("section", REFUSALS)
def test_an_ambiguous_or_absent_name_is_refused(section):
    with pytest.raises(BadInput, match=REFUSALS[section]):
        select_section(PAGE, section)


def test_cat_takes_the_location_of_any_hit(write_page, folder):
    rows = "".join(f"| row {number} | {'text ' * 20}|\n" for number in range(120))
    write_page("fs", f"Leading text.\n\n{PAGE}\n## Long\n\n| A | B |\n| - | - |\n{rows}")
    hits = grep("text row fs close", directory=folder, limit=100).hits
    assert len(hits) > 10
    for hit in hits:
        section = cat(f"{hit.path}:{hit.line}:").markdown
        assert hit.text.splitlines()[-1] in section
        assert hit.heading.rpartition(" > ")[2] in section.replace("`", "")


def test_a_line_of_a_long_section_gives_the_rest_of_it(write_page):
    path = write_page("a", f"# A\n\n{'Long. ' * 2000}\n\nWanted.\n\nMore.\n\n# B")
    assert cat(f"{path}:12").markdown == "# A\n\n[…]\n\nWanted.\n\nMore.\n"
    with pytest.raises(BadInput, match="has no line 17"):
        cat(f"{path}:17")
