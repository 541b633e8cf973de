"""Learn which query parameters are no part of a page's address, such as session ids."""

from collections import defaultdict
from collections.abc import Iterable

from pulpie_cli.sources.crawl.scope import CrawlScope
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.web.page_keys import site_of
from pulpie_cli.web.query_parameters import query_parameters, remove_parameters

# Each name may cost three requests, and a site that has more generates them.
_MAX_TESTED_NAMES = 20


class ParameterLearner:
    """Tests each new parameter in a crawl's links, and adds it to the visitor's ignored ones.

    A parameter is ignored if it has other values when its page is requested again, and the link
    gives the same page without it. The second test spares the id in a link to a random article.
    """

    def __init__(self, visitor: Visitor, scope: CrawlScope, *, includes_images: bool) -> None:
        self._visitor = visitor
        self._scope = scope
        self._includes_images = includes_images
        self._tested: set[str] = set()

    def learn_from(self, visit: Visit) -> None:
        own_site = site_of(self._scope.root)
        queries = (link for link in visit.links if "?" in link and own_site in link)
        links = [link for link in queries if self._scope.resolve(link)]
        images = visit.images if self._includes_images else ()
        values = _values_by_name([*links, *images])
        names = sorted(values.keys() - self._tested - self._visitor.ignored_parameters)
        names = names[: max(_MAX_TESTED_NAMES - len(self._tested), 0)]
        self._tested.update(names)
        if not names or not (again := self._visitor.recheck(visit.url).convert_again()):
            return
        new_values = _values_by_name([*again.links, *again.body.images])
        for name in names:
            if values[name].isdisjoint(new_values.get(name, ())):
                link = next((link for link in links if name in dict(query_parameters(link))), None)
                is_same = (
                    self._is_same_page(link, name)
                    if link
                    else _is_same_set(images, again.body.images, name)
                )
                if is_same:
                    self._visitor.ignored_parameters.add(name)

    def _is_same_page(self, link: str, name: str) -> bool:
        url = self._scope.resolve(link)
        with_it, without_it = (
            self._visitor.probe(address, self._scope)
            for address in (url, remove_parameters(url, {name}))
        )
        return self._visitor.have_same_text(with_it, without_it)


def _is_same_set(images: Iterable[str], others: Iterable[str], name: str) -> bool:
    """Tell whether two lists of images are the same but for a parameter that tells none apart."""
    before, after = ([remove_parameters(url, {name}) for url in urls] for urls in (images, others))
    return set(before) == set(after) and len(set(before)) == len(before)


def _values_by_name(urls: Iterable[str]) -> dict[str, set[str]]:
    values = defaultdict(set)
    for url in urls:
        for name, value in query_parameters(url):
            values[name].add(value)
    return values
