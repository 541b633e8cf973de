"""Recognize the hosts that serve advertisements and tracking pixels."""

from collections.abc import Iterable
from urllib.parse import urlsplit

AD_HOSTS = (
    *("2mdn.net", "adform.net", "adnxs.com", "adroll.com", "ads.linkedin.com", "adsrvr.org"),
    *("amazon-adsystem.com", "analytics.twitter.com", "bat.bing.com", "buysellads.com"),
    *("buysellads.net", "carbonads.com", "carbonads.net", "chartbeat.net", "clarity.ms"),
    *("criteo.com", "criteo.net", "ct.pinterest.com", "demdex.net", "doubleclick.net"),
    *("ethicalads.io", "goatcounter.com", "google-analytics.com", "googleadservices.com"),
    *("googlesyndication.com", "googletagmanager.com", "hotjar.com", "matomo.cloud"),
    *("mc.yandex.ru", "mixpanel.com", "moatads.com", "omtrdc.net", "openx.net", "outbrain.com"),
    *("pixel.wp.com", "pubmatic.com", "quantserve.com", "rubiconproject.com", "static.scarf.sh"),
    *("scorecardresearch.com", "statcounter.com", "taboola.com", "track.hubspot.com"),
)


def is_ad(url: str, others: Iterable[str] = ()) -> bool:
    """Return whether `url` is on a listed domain, one of `others`, or a subdomain of either."""
    host = f".{urlsplit(url).hostname}"
    listed = (*AD_HOSTS, *others)
    return any(host.endswith(f".{each.lower()}") for each in listed)
