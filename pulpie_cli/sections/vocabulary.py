"""What search knows of English: the words that say little, and those that stand for each other."""

from functools import cache

from pulpie_cli.sections.terms import whole_term

_STOP = """
    a about an and any are as at be been being but by can could d did didn do does doesn don for
    from had has have how i if in into is isn it its just ll m me my of on or our out re s should
    so some t than that the their them then there these they this those though to too up us ve
    want was way we were what when where which who why will with won would you your
"""
STOP_WORDS = frozenset(_STOP.split())

# Everyday words and the words that manuals use for the same thing, a group a line.
_ALIKE = """
    folder directory dir
    subfolder subdirectory recursive
    delete remove drop erase
    kill terminate cancel abort stop
    pause sleep suspend wait
    start launch spawn begin
    run execute invoke
    exit quit terminate
    create make generate
    change modify alter update
    add append insert
    merge combine join concatenate
    convert turn cast transform
    copy clone duplicate
    save store persist
    load read import
    print display show output
    find search locate
    check test verify determine
    allow permit enable
    prevent avoid disallow
    disable suppress silence ignore
    undo rollback revert
    replace substitute
    strip trim remove
    sort order
    raise increase
    reduce decrease shrink smaller
    limit maximum max restrict
    minimum min
    fast faster quick speed performance
    slow performance
    big large huge
    error exception failure
    argument parameter
    setting option parameter
    config configuration
    permission privilege access
    login authentication auth
    machine host computer
    dict dictionary mapping
    string str text
    integer int
    boolean bool
    regex regexp
    database db
    environment env
    id identifier
    temp temporary
    async asynchronous
    concurrent parallel simultaneous
    image picture photo
    url link address
    fallback default
    difference compare versus
"""


def alike(term: str) -> list[str]:
    """The terms that may stand for a term."""
    return list(
        dict.fromkeys(e for group in _groups() if term in group for e in group if e != term)
    )


@cache
def _groups() -> list[list[str]]:
    return [list(map(whole_term, line.split())) for line in _ALIKE.splitlines()]
