"""Choose a sample of a site's pages, and learn the site's layout from them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice

from pulpie_cli.core.document import Resource, SiteLayout
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.core.files import digest
from pulpie_cli.core.pool import WorkerFailed
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.recipes import is_user_recipe
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.policy import LinkPolicy
from pulpie_cli.sources.crawl.seed import Seed
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.web.page_keys import split_url

_CHECKPOINT_KEY = "layouts"
SAMPLE_PAGES = 20
# With fewer, what repeats may do so by chance.
MIN_SAMPLE_PAGES = 5
# The first round takes this many from the start page's links, and the next follow their links.
_PAGES_PER_ROUND = 10
_MAX_ROUNDS = 6
# A longer page takes long to outline, and shows no more of the template.
_MAX_PAGE_BYTES = 400_000


Layouts = tuple[SiteLayout, ...]


class LayoutLearner:
    """Gives a crawl's runtime the site's layouts: those of the last run, or newly learned ones."""

    def __init__(
        self, visitor: Visitor, runtime: Runtime, checkpoint: Checkpoint, options: CrawlOptions
    ) -> None:
        self.layouts: Layouts | None = None
        """None until there has been enough to learn from."""
        self.has_relearned = False
        self._visitor = visitor
        self._runtime = runtime
        self._checkpoint = checkpoint
        self._options = options

    def use_known(self, layouts: Layouts | None, seed: Seed) -> Seed:
        """Use the layouts of an interrupted or earlier run. Return the seed as read with them."""
        if (note := self._checkpoint.get(_CHECKPOINT_KEY)) is not None:
            stored = map(SiteLayout._make, note)
            layouts = tuple(layout._replace(drop=tuple(layout.drop)) for layout in stored)
        return self._use(layouts, seed) if layouts is not None and self._applies_to(seed) else seed

    def learn_if_needed(self, seed: Seed) -> Seed:
        """Learn the layouts, unless the known ones still fit. Return the seed as read with them."""
        # Only a content root can stop fitting.
        has_no_root = self.layouts is not None and not any(
            layout.content for layout in self.layouts
        )
        is_settled = has_no_root or self._checkpoint.get(_CHECKPOINT_KEY) is not None
        if is_settled or not self._applies_to(seed):
            return seed
        sample, earlier = self._visit_sample(seed), self.layouts
        still_fits = earlier and fits_sample([bool(visit.recipe) for visit in sample])
        if len(sample) < MIN_SAMPLE_PAGES or still_fits:
            return seed
        executor = self._runtime.executor
        pages = list(filter(None, (self._visitor.load_sample(visit.url) for visit in sample)))
        layouts = learn_from_sample(pages, self._runtime)
        self.has_relearned = bool(earlier) and layouts != earlier
        seed = self._use(layouts, seed)
        if layouts != (earlier or ()):
            list(executor.map(self._visitor.read_again, self._visitor.samples))
        self._checkpoint.put(_CHECKPOINT_KEY, layouts)
        return seed

    def _applies_to(self, seed: Seed) -> bool:
        """Tell whether the user and the kind of crawl leave it to a layout to find the content."""
        is_chosen = seed.start.is_feed or is_user_recipe(seed.start.recipe)
        return uses_layouts(self._runtime.extract) and not is_chosen

    def _use(self, layouts: Layouts, seed: Seed) -> Seed:
        is_change = layouts != (self.layouts or ())
        self.layouts, self._runtime.find_layouts = layouts, lambda _: layouts
        if not (is_change and seed.start.is_web_page):
            return seed
        start = self._runtime.executor.call(partial(self._visitor.read_again, seed.start))
        return replace(seed, start=start)

    def _visit_sample(self, seed: Seed) -> list[Visit]:
        """Visit some pages from all over the site, always the same ones, and return the web pages.

        The crawl reuses these visits, so they cost no extra requests.
        """
        options = self._options
        policy = LinkPolicy(seed, options, self._visitor.ignored_parameters)
        visit = partial(self._visitor.visit_sample, scope=policy.scope)
        waiting = set(policy.filter_listed(seed.listing.urls)[0])
        visits, seen = [seed.start], {seed.start.source, seed.start.url}
        latest, limit = visits.copy(), min(SAMPLE_PAGES, options.max_pages or SAMPLE_PAGES)
        rounds = _MAX_ROUNDS if options.max_depth is None else min(_MAX_ROUNDS, options.max_depth)
        for depth in range(1, rounds + 1):
            for page in latest:
                links = policy.resolve_links(page.links)
                waiting.update(policy.filter_linked(links, page.source, depth)[0])
            waiting -= seen
            # Under a time limit, the few pages of a small site are saved and not waited for.
            if (
                self._checkpoint.is_persistent
                and depth == 1
                and len(waiting) + 1 < MIN_SAMPLE_PAGES
            ):
                break
            if self.layouts is None:  # Then it is a first crawl, and no page is in the cache.
                self._runtime.expect(min(len(waiting), options.max_pages or len(waiting)))
            urls = _choose(waiting, policy, min(_PAGES_PER_ROUND, limit - len(visits)))
            seen.update(urls)
            latest = list(self._runtime.executor.map(visit, urls))
            visits += latest
        return list({page.words_hash: page for page in visits if page.is_web_page}.values())


def uses_layouts(extract: ExtractOptions) -> bool:
    """Tell whether the user's options leave it to a layout to find the content."""
    return not (extract.no_recipes or extract.select or extract.detail in ("full", "raw"))


def fits_sample(has_layout: list[bool]) -> bool:
    """Tell whether known layouts still fit a site, given which sampled pages they apply to."""
    return 2 * sum(has_layout) >= len(has_layout)


def learn_from_sample(pages: list[Resource], runtime: Runtime) -> Layouts:
    """Return the layouts of a sample's pages, which are outlined in parallel."""
    from pulpie_cli.extract.layout.learn import learn_layouts
    from pulpie_cli.extract.layout.outline import PageOutline, outline_page

    def outline(page: Resource) -> PageOutline | None:
        task = partial(outline_page, page, runtime.extract)
        try:
            return runtime.run_reader(task, page, page.url)
        except WorkerFailed:
            raise  # What is learned must not depend on this machine.
        except PulpieError:
            return None

    outlines = list(filter(None, runtime.executor.map(outline, _without_long(pages))))
    return runtime.executor.call(partial(learn_layouts, outlines))


def _choose(urls: Iterable[str], policy: LinkPolicy, count: int) -> list[str]:
    """Choose by hash, which spreads the sample, and is the same at any host or order of links."""
    ordered = sorted(urls, key=lambda url: ("?" in url, digest("?".join(split_url(url)[1:])), url))
    return list(islice((url for url in ordered if not policy.skip_reason(url)), count))


def _without_long(pages: list[Resource]) -> list[Resource]:
    """Return the pages that are quick to outline, or else the shortest few."""
    short = [page for page in pages if len(page.body) <= _MAX_PAGE_BYTES]
    if len(short) >= MIN_SAMPLE_PAGES:
        return short
    return sorted(pages, key=lambda page: len(page.body))[:MIN_SAMPLE_PAGES]
