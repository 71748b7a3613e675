"""How figures and bulky parts are held inside the page."""

import gzip
import re
from base64 import b64decode, b64encode
from urllib.parse import quote


def in_address(content: bytes | str) -> str:
    """For a data: address in single quotes. Unlike base 64, it hardly grows."""
    return quote(content, safe=' "/:=;,()<>')


def packed(html: str) -> str:
    content = gzip.compress(html.encode(), 6, mtime=0)
    return b64encode(content[:9] + b"\xff" + content[10:]).decode()  # byte 9 names the system


def page_text(html: str) -> str:
    """A page with its parts unpacked and its figures left out, which no machine makes otherwise."""

    def unpacked(found: re.Match[str]) -> str:
        return gzip.decompress(b64decode(found[1])).decode()

    whole = re.sub(r'data-packed="([\w+/=]+)"', unpacked, html)
    return re.sub(r"src='data:image/[^']*'", "", whole)
