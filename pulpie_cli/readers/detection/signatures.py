"""Detect the type of a binary file from its first bytes or, for a container, its contents."""

import io
import re

# Short names for the media types that several modules use.
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLS = "application/vnd.ms-excel"
XLSB = "application/vnd.ms-excel.sheet.binary.macroenabled.12"
DOC = "application/msword"
PPT = "application/vnd.ms-powerpoint"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"
EPUB = "application/epub+zip"
MHTML = "multipart/related"
NOTEBOOK = "application/x-ipynb+json"
TSV = "text/tab-separated-values"
OPENAPI = "application/vnd.oai.openapi"
FEEDS = ("application/rss+xml", "application/atom+xml", "application/feed+json")
ENCRYPTED = "application/encrypted"
ZIP, OLE, GZIP = "application/zip", "application/x-ole-storage", "application/gzip"
BINARY = "application/octet-stream"
TAR = "application/x-tar"

ARCHIVES = {
    ZIP: "a zip archive",
    TAR: "a tar archive",
    GZIP: "compressed twice with gzip",
    "application/x-7z-compressed": "a 7z archive",
    "application/vnd.rar": "a RAR archive",
    "application/x-archive": "an ar archive",
    "application/x-cpio": "a cpio archive",
    "application/x-bzip2": "compressed with bzip2",
    "application/x-xz": "compressed with xz",
    "application/zstd": "compressed with Zstandard",
}
"""The description of each type that holds other files."""

_SIGNATURES = {
    # First, since it starts with a file's name, which may be any other signature. The oldest kind
    # has no magic, so this matches the mode, owner, group, size, time and checksum of any kind.
    TAR: rb".{257}ustar(?:\0|  \0)|.{100}(?:[0-7 ]{7}\0){3}(?:[0-7 ]{11}[\0 ]){2}[0-7 ]{6}",
    "application/pdf": rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-",
    ZIP: rb"PK\x03\x04",
    OLE: rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    GZIP: rb"\x1f\x8b",
    "application/x-7z-compressed": rb"7z\xbc\xaf\x27\x1c",
    "application/vnd.rar": rb"Rar!\x1a\x07",
    "application/x-archive": rb"!<arch>\n.{58}`\n",
    "application/x-cpio": rb"07070[12][0-9A-Fa-f]{104}|070707[0-7]{70}",
    "application/x-bzip2": rb"BZh[1-9]1AY&SY",
    "application/x-xz": rb"\xfd7zXZ\0",
    "application/zstd": rb"\x28\xb5\x2f\xfd",
    "application/rtf": rb"\{\\rtf1",
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/bmp": rb"BM.{4}\0{4}.{4}[\x0c-\x7c]\0{3}",
    "image/avif": rb"\0.{3}ftypavi[fs]",
    "image/heic": rb"\0.{3}ftyp(?:hei[cx]|mif1)",
    "audio/mpeg": rb"ID3[\x02-\x04]|\xff[\xfb\xfa\xf3\xf2\xe3]",
    "audio/wav": rb"RIFF.{4}WAVE",
    "audio/flac": rb"fLaC[\0\x80]",
    "audio/ogg": rb"OggS\0",
    "audio/mp4": rb"\0.{3}ftypM4[AB]",
    "video/mp4": rb"\0.{3}ftyp(?:iso|mp4|dash)",
    "video/webm": rb"\x1a\x45\xdf\xa3",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES.values()), re.DOTALL)

_MAIN_PARTS = {
    r"word/document\d*\.xml": DOCX,
    r"ppt/presentation\.xml": PPTX,
    r"xl/workbook\.xml": XLSX,
    r"xl/workbook\.bin": XLSB,
    r"meta-inf/container\.xml": EPUB,
}
_OPEN_DOCUMENT = re.compile(rb"application/vnd\.oasis\.opendocument\.[a-z]+")
_MAX_MIMETYPE_BYTES = 100

_MAIN_STREAMS = {
    "EncryptedPackage": ENCRYPTED,
    "WordDocument": DOC,
    "PowerPoint Document": PPT,
    "Workbook": XLS,
    "Book": XLS,
}
_SECTOR_SHIFT, _FIRST_DIRECTORY_SECTOR = slice(30, 31), slice(48, 52)
_DIRECTORY_ENTRY_BYTES = 128


def type_of_bytes(body: bytes) -> str:
    """Return the media type that the signature shows, or "" for text and unknown bytes.

    A container with unknown contents is ZIP or OLE.
    """
    match = _SIGNATURE.match(body)
    if match is None or match.lastindex is None:
        return ""
    kind = list(_SIGNATURES)[match.lastindex - 1]
    if kind == ZIP:
        return _type_of_zip(body)
    return _type_of_ole(body) if kind == OLE else kind


def is_gzip(start: bytes) -> bool:
    return bool(re.match(_SIGNATURES[GZIP], start))


def _type_of_zip(body: bytes) -> str:
    from zipfile import ZipFile

    from pulpie_cli.readers.common.archive import BOUNDED_COMPRESSION_METHODS, ZIP_ERRORS

    try:
        with ZipFile(io.BytesIO(body)) as archive:
            names = "\n".join(archive.namelist()).lower().replace("\\", "/")
            for part, kind in _MAIN_PARTS.items():
                if re.search(f"^{part}$", names, re.MULTILINE):
                    return kind
            if archive.getinfo("mimetype").compress_type not in BOUNDED_COMPRESSION_METHODS:
                return ZIP
            with archive.open("mimetype") as file:
                declared = _OPEN_DOCUMENT.match(file.read(_MAX_MIMETYPE_BYTES))
    except (KeyError, *ZIP_ERRORS):
        return ZIP
    return declared[0].decode() if declared else ZIP


def _type_of_ole(body: bytes) -> str:
    """Return the type that an OLE file's main stream shows.

    The directory lists a file's own streams before those of the objects embedded in it.
    """
    sector = int.from_bytes(body[_FIRST_DIRECTORY_SECTOR], "little")
    directory = (sector + 1) << int.from_bytes(body[_SECTOR_SHIFT])
    entries = {f"{name}\0".encode("utf-16-le"): kind for name, kind in _MAIN_STREAMS.items()}
    names = re.compile(b"|".join(map(re.escape, entries)))
    for match in names.finditer(body, min(directory, len(body))):
        if match.start() % _DIRECTORY_ENTRY_BYTES == 0:
            return entries[match[0]]
    return OLE
